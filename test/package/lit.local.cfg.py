"""Parameters: conda_gcc, and sysroot (of the oldest glibc that the prefix is for).
./dev package runs these tests on its tarball."""

config = globals()["config"]
params = globals()["lit_config"].params

for name in ("conda_gcc", "sysroot"):
    if params.get(name):
        config.available_features.add(name)
        config.substitutions = [(f"%{name}", params[name]), *config.substitutions]
