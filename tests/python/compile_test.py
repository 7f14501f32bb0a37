"""accel.compile, and through it accel::jit and its cache."""

import ast
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import accel

WRITE = "#include <accel/kernel.hpp>\nvoid write(accel::Span<int> out) { out[0] = VALUE; }\n"


def value_of(path=None, **options):
    out = np.zeros(1, np.int32)
    accel.compile(path, kernels=["write"], **options).write[1](out)
    return out[0]


class Cache:
    def __init__(self, root):
        self.folder = root / "accel" / "kernels"

    def files(self):
        """Storing replaces a file, so its inode shows whether it was built again."""
        return {path: path.stat().st_ino for path in self.folder.iterdir()}


@pytest.fixture(autouse=True)
def only_for_the_cpu(monkeypatch):
    monkeypatch.setenv("ACCEL_DEVICE", "cpu")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Cache(tmp_path / "cache")


def test_definitions_and_template_arguments():
    ops = accel.compile(
        source="template <class T, int N> void put(T* out) { *out = IS_ON ? N + TERM : 0; }",
        definitions={"TERM": "(1 + 0.5)", "IS_ON": True},
        kernels=["put<double, 4>"],
    )
    out = np.zeros(1)
    ops.put[1](out)
    assert out[0] == 5.5


def test_a_kernel_that_the_file_declares_too():
    namesake = "namespace other { void write(accel::Span<int>) {} ACCEL_KERNEL(write); }"
    source = f"{WRITE} ACCEL_KERNEL(write);\n{namesake}"
    assert value_of(source=source, definitions={"VALUE": 8}) == 8


def test_a_file_with_no_kernel_or_with_a_constructor():
    assert list(accel.compile(source="")) == []
    source = "#include <vector>\nstd::vector<int> table(3, 9);\n" + WRITE
    assert value_of(source=source, definitions={"VALUE": "table[2]"}) == 9


def test_cuda_source():
    source = """
        #include <cuda_runtime.h>
        __global__ void reverse(int* values) {
            extern __shared__ int held[];
            held[threadIdx.x] = values[threadIdx.x];
            __syncthreads();
            printf("%s", "");
            values[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
        }"""
    values = np.arange(64, dtype=np.int32)
    accel.compile(source=source, kernels=["reverse"]).reverse[1, 64, 256](values)
    assert values.tolist() == list(range(63, -1, -1))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (WRITE, r"source:2:\d+: error: use of undeclared identifier 'VALUE'"),
        ("int missing(); void write(int* out) { *out = missing(); }", r"undefined .*missing\(\)"),
        ("void write(int& out) {}", "cannot write to a parameter by reference"),
    ],
)
def test_an_error_has_the_compilers_message(cache, source, words):
    with pytest.raises(accel.CompileError, match=words):
        value_of(source=source)
    assert not cache.folder.exists()


def test_bad_requests(tmp_path):
    with pytest.raises(OSError, match="cannot read .*absent.hpp: No such file"):
        accel.compile(tmp_path / "absent.hpp")
    with pytest.raises(OSError, match="Is a directory"):
        accel.compile(tmp_path)
    with pytest.raises(ValueError, match="a quote"):
        accel.compile('a"b.hpp')
    with pytest.raises(ValueError, match="the macro 'N' needs a name of two letters"):
        accel.compile(source="", definitions={"N": 4})
    with pytest.raises(TypeError, match="either a path or source"):
        accel.compile()
    with pytest.raises(TypeError, match="kernels is one string"):
        accel.compile(source="", kernels="add")


@pytest.mark.parametrize(
    ("variable", "error", "words"),
    [
        ("ACCEL_CLANG", accel.Error, r"needs /absent.*install clang-\d+ and lld-\d+"),
        ("ACCEL_JIT_HOME", accel.Error, "not in /absent"),
        ("ACCEL_CACHE_BYTES", ValueError, "ACCEL_CACHE_BYTES is '/absent'"),
        ("TMPDIR", OSError, "/absent"),
    ],
)
def test_a_bad_setting_says_what_to_do(monkeypatch, variable, error, words):
    monkeypatch.setenv(variable, "/absent")
    with pytest.raises(error, match=words):
        accel.compile(source="// Nothing has compiled this.")


def test_what_a_file_includes_is_part_of_its_key(cache, tmp_path, monkeypatch):
    folder = tmp_path / "a b;$(false)#'é"
    first, second = folder / "first", folder / "second"
    (second / "deep").mkdir(parents=True)
    (first / "deep").mkdir(parents=True)
    (folder / "k.hpp").write_text("#include <deep/value.h>\n" + WRITE)
    header = second / "deep" / "value.h"
    header.write_text("#define VALUE 1")
    monkeypatch.chdir(folder)

    def value():
        return value_of("k.hpp", include_dirs=["first", "second"])

    assert value() == 1
    stored = cache.files()
    (folder / "notes.txt").touch()
    header.touch()
    assert (value(), cache.files()) == (1, stored)

    before = header.stat()
    header.write_text("#define VALUE 2")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert value() == 2
    (first / "deep" / "value.h").write_text("#define VALUE 3")
    assert value() == 3


def test_the_options_and_the_compiler_are_part_of_the_key(cache, tmp_path, monkeypatch):
    assert [value_of(source=WRITE, definitions={"VALUE": n}) for n in (1, 2, 1)] == [1, 2, 1]
    assert len(cache.files()) == 2

    header, clang = tmp_path / "k.hpp", tmp_path / "clang++"
    real = os.environ.get("ACCEL_CLANG") or pytest.skip("ACCEL_CLANG is not set")
    monkeypatch.setenv("ACCEL_CLANG", str(clang))
    for term, value in [(1, 1), (20, 20)]:
        clang.write_text(f'#!/bin/sh\nexec {real} -DVALUE={term} "$@"\n')
        clang.chmod(0o755)
        assert value_of(source=WRITE) == value

    # This compiler changes the header once it has read it, as an editor might.
    header.write_text(WRITE)
    edit = f'case "$*" in *-shared*) sed -i s/VALUE/9/ {header};; esac'
    clang.write_text(f'#!/bin/sh\n{edit}\nexec {real} -DVALUE=5 "$@"\n')
    assert [value_of(header), value_of(header)] == [5, 9]


def test_a_damaged_cache_costs_a_rebuild(cache):
    assert value_of(source=WRITE, definitions={"VALUE": 4}) == 4
    [file] = cache.files()
    whole = file.read_bytes()
    middle = len(whole) // 2
    for damaged in [
        b"",
        whole[:middle],
        whole[:middle] + bytes(b ^ 1 for b in whole[middle:-64]) + whole[-64:],
    ]:
        file.write_bytes(damaged)
        assert value_of(source=WRITE, definitions={"VALUE": 4}) == 4
        assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_or_is_off(cache, monkeypatch):
    cache.folder.parent.mkdir(parents=True)
    cache.folder.touch()
    assert value_of(source=WRITE, definitions={"VALUE": 5}) == 5
    cache.folder.unlink()
    monkeypatch.setenv("ACCEL_CACHE_BYTES", "0")
    assert value_of(source=WRITE, definitions={"VALUE": 5}) == 5
    assert not cache.folder.exists()


def test_the_least_recently_used_leaves_the_cache(cache, monkeypatch):
    value_of(source=WRITE, definitions={"VALUE": 1})
    [first] = cache.files()
    monkeypatch.setenv("ACCEL_CACHE_BYTES", str(first.stat().st_size * 5 // 2))
    value_of(source=WRITE, definitions={"VALUE": 2})
    [second] = cache.files().keys() - {first}
    value_of(source=WRITE, definitions={"VALUE": 1})
    value_of(source=WRITE, definitions={"VALUE": 3})
    assert (len(cache.files()), first.exists(), second.exists()) == (2, True, False)


def test_processes_share_the_cache_and_leave_nothing_else(cache, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    code = "import compile_test as t; print(t.value_of(source=t.WRITE, definitions={'VALUE': 6}))"
    processes = [
        subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parent, stdout=-1)
        for _ in range(3)
    ]
    assert [process.communicate()[0] for process in processes] == [b"6\n"] * 3
    assert len(cache.files()) == 1
    assert not list((tmp_path / "temporary").iterdir())


def test_a_program_that_ignores_its_children(cache):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert value_of(source=WRITE, definitions={"VALUE": 7}) == 7
        with pytest.raises(accel.CompileError, match="VALUE"):
            value_of(source=WRITE)
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_importing_loads_no_driver():
    code = "import accel; print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "_accel" in maps
    assert "libcuda" not in maps
    assert "libamdhip" not in maps


def test_the_stubs_match_the_extension():
    stubs = ast.parse(Path(accel.__file__).with_name("_accel.pyi").read_text())
    declared = {node.name: node for node in stubs.body if hasattr(node, "name")}
    assert declared.keys() == {name for name in vars(accel._accel) if not name.startswith("_")}
    for name, node in declared.items():
        for method in node.body:
            if isinstance(method, ast.FunctionDef):
                assert method.name in vars(getattr(accel._accel, name))
