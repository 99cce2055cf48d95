"""Starting, following and stopping a training process through its job folder. No torch here."""
