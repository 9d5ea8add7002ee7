"""Did a commit bring the bug in, or only open a new route to an older one?"""
