"""Running a method over a data set, scoring it and reporting on it. docs/evaluation.md defines the scores."""
