import ast

import pytest

from installer.product import CHECKOUT, MACOS
from installer.pruning import prune
from installer.tools import BuildError, files_in, write


def test_keeps_only_what_qts_modules_and_plugins_reach(tmp_path, mach_o):
    qt = tmp_path / MACOS.site_packages / "PySide6"
    core, gui, qml = (f"Qt/lib/{name}.framework/Versions/A/{name}" for name in ("QtCore", "QtGui", "QtQml"))
    kept = {
        mach_o(qt / "QtWidgets.abi3.so", ["@rpath/QtGui.framework/Versions/A/QtGui"]),
        mach_o(qt / gui, ["@rpath/QtCore.framework/Versions/A/QtCore"]),
        mach_o(qt / core),
        mach_o(qt / "Qt/plugins/platforms/libqcocoa.dylib"),
    }
    for unused in (qml, "QtQml.abi3.so", "lupdate", "Qt/plugins/sqldrivers/libqsqlite.dylib"):
        mach_o(qt / unused, ["@rpath/QtQml.framework/Versions/A/QtQml"])
    write(qt / "Qt/lib/QtQml.framework/Resources/Info.plist", "")
    prune(tmp_path, MACOS)
    assert set(files_in(tmp_path)) == kept


def test_refuses_to_leave_out_a_library_that_is_needed(tmp_path, mach_o):
    mach_o(tmp_path / "lib/libpython3.11.dylib")
    mach_o(tmp_path / "bin/python3.11", ["@rpath/libpython3.11.dylib"])
    with pytest.raises(BuildError, match=r"needs libpython3\.11\.dylib"):
        prune(tmp_path, MACOS)


def test_a_framework_of_macos_is_not_taken_for_a_file_that_was_left_out(tmp_path, mach_o):
    write(tmp_path / "share/security", "")
    python = mach_o(tmp_path / "bin/python3.11", ["/System/Library/Frameworks/Security.framework/Security"])
    prune(tmp_path, MACOS)
    assert list(files_in(tmp_path)) == [python]


def test_keeps_every_module_that_the_app_imports(tmp_path, mach_o):
    modules = set()
    for source in [*CHECKOUT.glob("engine/**/*.py"), *CHECKOUT.glob("ahmm_gui/**/*.py")]:
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    packages, paths = tmp_path / MACOS.site_packages, set()
    for package, *inner in (module.split(".")[:2] for module in modules):
        if package == "PySide6" and inner:
            paths.add(mach_o(packages / package / f"{inner[0]}.abi3.so"))
        else:
            paths.add(path := packages.joinpath(package, *inner, "__init__.py"))
            write(path, "")
    assert packages / "PySide6/QtWidgets.abi3.so" in paths
    prune(tmp_path, MACOS)
    assert paths - set(files_in(tmp_path)) == set()
