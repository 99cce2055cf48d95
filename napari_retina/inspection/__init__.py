"""Pictures that help to judge a photograph or its labels. Each takes a file or an array."""
