"""The CDK app's entry point."""

from aws_cdk import Annotations, App

from infra.bundle import BUNDLE, SITE
from infra.options import read_options
from infra.stack import SreTuiStack


def main() -> None:
    app = App()
    # Templates can be made, and the stack destroyed, with no bundle. The error stops a deployment.
    built = BUNDLE.is_dir()
    stack = SreTuiStack(app, "SreTui", read_options(app.node), BUNDLE if built else SITE)
    if not built:
        Annotations.of(stack).add_error("There is no bundle to deploy. Run: make -C infra deploy")
    app.synth()


if __name__ == "__main__":
    main()
