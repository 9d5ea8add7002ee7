from crs.sandbox.choose import choose_sandbox


def choose(kit, choice):
    challenge = kit.open()
    return choose_sandbox(challenge.root, challenge.project.docker_image, challenge.scratch, choice)
