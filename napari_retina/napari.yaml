name: napari-retina
display_name: Retina
visibility: public
categories: [Segmentation, Annotation, Measurement]
contributions:
  commands:
    - id: napari-retina.panel
      title: Label retinal vessels
      python_name: napari_retina.gui.panel:RetinaPanel
    - id: napari-retina.train
      title: Fine-tune a vessel model
      python_name: napari_retina.gui.panel:TrainPanel
    - id: napari-retina.sample
      title: Open a fundus photograph
      python_name: napari_retina.sample_data:sample_layers
  widgets:
    - command: napari-retina.panel
      display_name: Label vessels
    - command: napari-retina.train
      display_name: Train
      tabify: true
  sample_data:
    - command: napari-retina.sample
      key: fundus
      display_name: Fundus photograph
