"""The lectures' statements, each as a bound to set against the truth in every trial.

A name with a colon is a step or a variant of the statement before the colon. One that needs what
the class or the source lacks raises `OutOfReach`. docs/statements.md lists them.
"""
