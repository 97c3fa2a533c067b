# Sourced by the other scripts. On Debian and Ubuntu, `need` installs the packages that are missing, and says so first.
# On other systems `need` does nothing.

# A linker, a Vulkan driver, and the libraries that the window loads.
RUN_PACKAGES=(gcc libc6-dev mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6)
# A screen, a pointer and a clipboard to drive the window with; Golly as the oracle; kill and time; films.
TEST_PACKAGES=(xvfb xdotool xclip golly procps time ffmpeg)

need() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'install ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing system packages that Teralife needs: ${missing[*]}" >&2
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || { echo "There is no sudo. Install them as root, then run this again." >&2; return 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
