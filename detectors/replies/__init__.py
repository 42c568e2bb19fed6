"""The stance of a reply towards the post that it answers."""
