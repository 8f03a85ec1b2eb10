"""What a solver sees: the objective, its gradient and its tangent vectors, in any space."""
