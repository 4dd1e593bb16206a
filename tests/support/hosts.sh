# shellcheck shell=bash
# Environments for the tests of the wheel. Source it after lib.sh.

HOSTS_PYTHON=$BUILD/obj/hosts/bin/python
[ -e "$BUILD/obj/hosts/ready" ] || skip "needs Python 3.12 and VapourSynth; make hosts-python installs them"
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PYTHONDONTWRITEBYTECODE=1
# vspipe is told there which Python to use.
export XDG_CONFIG_HOME=$SCRATCH/config
unset PYTHONPATH LD_LIBRARY_PATH

# install_into FOLDER WHEEL|URL: a new environment with nrfilter, VapourSynth and pytest.
install_into() {
    "$HOSTS_PYTHON" -m venv --without-pip "$1"
    "$HOSTS_PYTHON" -m pip --python "$1" install --quiet --no-compile \
        --constraint "$SOURCE/tests/hosts/requirements.txt" "$2" vapoursynth pytest
    # `vapoursynth config`, told of the shared library that conda-forge's Python has but does not name.
    "$1/bin/python" -c 'import runpy, sysconfig
sysconfig.get_config_vars()["LDLIBRARY"] = "libpython3.12.so"
runpy.run_module("vapoursynth", run_name="__main__")' config
}

# run_cases FOLDER FILE[::CASE]...: leaves out those that are marked as slow, unless MARKS says otherwise.
run_cases() {
    local cases=("${@:2}")
    PATH=$1/bin:$PATH "$1/bin/pytest" -q -p no:cacheprovider -W error --tb=short --basetemp "$PWD/pytest" \
        -o markers=slow -m "${MARKS-not slow}" "${cases[@]/#/$SOURCE/tests/hosts/}"
}

# pip builds the checkout's last commit, and not what has changed since.
expect_git_url_to_filter() {
    [ -e "$SOURCE/.git" ] || skip "the source is not a git checkout"
    install_into "$PWD/an environment" "git+file://$SOURCE"
    run_cases "$PWD/an environment" test_python.py::test_the_built_in_model_is_the_default \
        test_vapoursynth.py::test_vspipe_filters_a_clip
}
