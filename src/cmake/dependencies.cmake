# Finds the libraries, and names every missing package in one message.
find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  message(FATAL_ERROR "pkg-config is missing. Install the package pkg-config.")
endif()

set(missing_debian "")
set(missing_conda "")
macro(layup_require target module debian conda)
  pkg_check_modules(${target} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${target}_FOUND)
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

if(LAYUP_TESTS)
  layup_require(CMOCKA cmocka libcmocka-dev cmocka)
  layup_require(VTERM vterm libvterm-dev libvterm)
endif()
if(LAYUP_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  # libtermkey needs it, and does not say so.
  layup_require(UNIBILIUM unibilium libunibilium-dev unibilium)
endif()
layup_require(NCURSES ncursesw libncurses-dev ncurses)
layup_require(TERMKEY termkey libtermkey-dev libtermkey)
layup_require(SQLITE sqlite3 libsqlite3-dev libsqlite)
layup_require(ZLIB zlib zlib1g-dev zlib)
layup_require(ZSTD libzstd libzstd-dev zstd)

if(missing_debian)
  message(FATAL_ERROR "Some libraries are missing. Install them with one of:\n"
                      "  sudo apt install${missing_debian}\n"
                      "  conda install -c conda-forge${missing_conda}\n")
endif()

option(LAYUP_WITH_ISAL "Unpack gzip with ISA-L where it is installed" ON)
set(use_isal OFF)
if(LAYUP_WITH_ISAL)
  pkg_check_modules(ISAL QUIET IMPORTED_TARGET GLOBAL libisal)
  # Debian has only the shared library, which a static program cannot use.
  if(ISAL_FOUND AND (NOT LAYUP_STATIC OR ISAL_LINK_LIBRARIES MATCHES "\\.a$"))
    set(use_isal ON)
  endif()
endif()
