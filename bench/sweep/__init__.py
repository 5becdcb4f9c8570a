"""`./dev bench sweep`: random cases of every feature, through every interface."""
