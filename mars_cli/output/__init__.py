"""What all the reports share: the page, its formats, the terminal and the canvas of plots."""
