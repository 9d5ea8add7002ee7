def journal(kit):
    """A line for each build that has been made."""
    return (kit.folder / "scratch/builds.jsonl").read_text().splitlines()
