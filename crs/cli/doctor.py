"""`crs doctor`."""

from crs.errors import BrokenEnvironment


def doctor() -> None:
    """Say what this machine lacks, and how to get it. Try each model, if a proxy is set.

    Example: crs doctor
    """
    from crs.cli.checklist import print_checks
    from crs.config import ModelSettings, allowed_cores, load, load_settings
    from crs.llm.model_checks import model_checks
    from crs.platforms.native.host_checks import sanitizer_check
    from crs.platforms.native.platform import PLATFORM as NATIVE
    from crs.platforms.registry import PLATFORMS
    from crs.sandbox import host_checks as checks

    load_settings()
    models = load(ModelSettings)
    print(f"Every run ({allowed_cores()} cores allowed)")
    common = print_checks(checks.common_checks(), "  ")
    print("The local sandbox")
    needs = [*checks.sandbox_checks(), *NATIVE.host_checks()]
    local = print_checks(needs, "  ") and print_checks([sanitizer_check()], "  ")
    for platform in (each for each in PLATFORMS if each is not NATIVE):
        print(f"{platform.name} challenges in the local sandbox")
        print_checks((check.replace(required=False) for check in platform.host_checks()), "  ")
    print("The image and docker sandboxes")
    found = checks.docker_checks()
    print_checks((check.replace(required=check.required and not local) for check in found), "  ")
    usable = ["local"] * local + ["image"] * all(c.ok for c in found if c.required)
    print("Models")
    if not models.enabled:
        why = "CRS_NO_LLM is set" if models.no_llm else "AIXCC_LITELLM_HOSTNAME is not set"
        print(f"  none  {why}, so runs call no model")
    answering = not models.enabled or print_checks(model_checks(models), "  ")
    if not (common and usable):
        raise BrokenEnvironment("this machine cannot run a challenge yet")
    if not answering:
        raise BrokenEnvironment("a job has no working model; `crs run --no-llm` needs none")
    print(f"Ready, with the {' or the '.join(usable)} sandbox.")
