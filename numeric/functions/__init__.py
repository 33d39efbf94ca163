"""The functions of the formula language, with its conventions, in either arithmetic."""
