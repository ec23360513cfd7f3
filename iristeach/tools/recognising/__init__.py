"""Recognition on files and whole data sets: the commands, the experiment and its report."""
