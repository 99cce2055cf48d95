name: napari-retina
display_name: Retina
categories: [Segmentation, Annotation]
contributions:
  commands:
    - id: napari-retina.panel
      title: Label retinal vessels
      python_name: napari_retina.gui.panels.main:RetinaPanel
    - id: napari-retina.sample
      title: Open a fundus photograph
      python_name: napari_retina.sample_data:sample_layers
  widgets:
    - command: napari-retina.panel
      display_name: Label vessels
  sample_data:
    - command: napari-retina.sample
      key: fundus
      display_name: Fundus photograph
