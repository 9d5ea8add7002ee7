"""What to do next (`decide`), the workflows that do it (`steps`), and the processes they run in."""
