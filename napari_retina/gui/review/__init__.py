"""The two reviews: signing off a photograph's AVR, and improving its labels."""
