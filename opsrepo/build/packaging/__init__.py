"""The steps that put built operators into packages."""
