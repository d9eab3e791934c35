#!/bin/sh
# Runs the bundled Python, untouched by any other Python or Qt that the user has set up.
here=$(dirname "$(readlink -f "$0")")
unset PYTHONHOME PYTHONPATH QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH
export PYTHONNOUSERSITE=1
exec "$here/@PYTHON@" -P -m @MODULE@ "$@"
