"""Why a build failed, and which packages this machine lacks for it."""
