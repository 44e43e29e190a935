"""The C4.5 decision tree (Quinlan, 1993), with the same results as Weka's J48.

There is no recursion over nodes. Each array operation serves a `Batch`: many nodes of one level, of one tree
or of several, with the cases at them. `growth` drives these steps.

1. `encoding` turns the table into integers, once for all the trees.
2. `split_evaluation` finds the best split on each attribute at each node, with `nominal_splits` and
   `cut_search`. `gain_bounds` lets it skip searches that would find nothing.
3. `split_choice` gives each node its test, and `routing` divides the cases among the branches.
4. `pruning` works upwards, on each level whose subtrees are finished.

The trees are stored in `nodes`, from which `prediction` and `summary` read them.
"""
