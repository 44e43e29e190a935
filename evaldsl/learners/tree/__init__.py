"""C4.5, with the numbers of Weka's J48."""
