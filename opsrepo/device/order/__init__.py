"""What is ordered before what, within a core and between cores. The race checkers ask these."""
