# Sourced by the other scripts. It puts a Python with the tools of python/requirements.txt first on the path, in an
# environment of its own under target/.

source scripts/packages.sh
python3 -c 'import ensurepip' 2>/dev/null || need python3 python3-venv

ENVIRONMENT=$PWD/target/python
if ! cmp -s python/requirements.txt "$ENVIRONMENT/requirements.txt" || ! "$ENVIRONMENT/bin/pip" --version &>/dev/null; then
  python3 -m venv --clear "$ENVIRONMENT"
  "$ENVIRONMENT/bin/pip" install --quiet --disable-pip-version-check -r python/requirements.txt
  cp python/requirements.txt "$ENVIRONMENT"
fi
export PATH=$ENVIRONMENT/bin:$PATH

# Builds the wheel with a Cargo profile, and installs it as a user would.
install_package() {
  rm -rf "$ENVIRONMENT/wheels"
  maturin build --profile "$1" --out "$ENVIRONMENT/wheels"
  pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$ENVIRONMENT"/wheels/*-abi3-*.whl
}
