"""The two lectures: hypothesis classes, learners, covers, complexity and their pictures."""
