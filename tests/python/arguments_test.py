"""What a launch takes, and what it refuses."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from producer import Foreign, Old, WithTable

RECORD = np.dtype([("tag", "i1"), ("weight", "f8")], align=True)


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def test_a_kernel_writes_in_place(ops):
    a, c = floats(100_000), np.zeros(100_002, np.float32)
    ops.add[len(a)](a, a, c[1:-1])
    assert_array_equal(c, np.r_[0, 2 * a, 0])


def test_arguments_may_overlap(ops):
    a = floats(100_000)
    ops.add[len(a)](a, a, a)
    assert_array_equal(a, 2 * floats(100_000))


def test_empty_arrays_and_launches(ops):
    ops.add[0](floats(0), floats(4)[:0:2], floats(0))


@pytest.mark.parametrize(
    ("dtype", "factor"),
    [
        ("f4", 0.5),
        ("f8", 1e300),
        ("f2", np.float32(1.5)),
        ("i1", -3),
        ("u2", np.int64(1000)),
        ("i8", -(2**61)),
        ("c8", 1 - 2j),
        ("f4", 3),
    ],
)
def test_the_element_type_chooses_the_instance(ops, dtype, factor):
    x = np.arange(4).astype(dtype)
    ops.scale[4](x, factor)
    assert_array_equal(x, np.arange(4) * factor)


def test_bfloat16(ops):
    bits = (floats().view(np.uint32) >> 16).astype(np.uint16)
    ops.scale[4](Foreign(bits.ctypes.data, [4], code=4, bits=16), 2.5)
    assert_array_equal((bits.astype(np.uint32) << 16).view(np.float32), 2.5 * floats())


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("i1", -128), ("i1", 127), ("u2", 65535), ("i8", -(2**63)), ("u8", 2**64 - 1), ("f4", np.inf)],
)
def test_the_ends_of_each_range(ops, dtype, value):
    x = np.ones(1, dtype)
    ops.scale[1](x, value)
    assert x.item() == value


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        *[("i1", 128), ("i1", -129), ("u2", -1), ("u2", 65536), ("i8", 2**63)],
        *[("i8", -(2**63) - 1), ("u8", 2**64), ("u8", -1), ("f4", 1e39), ("f2", 70000)],
        *[("f8", 10**400), ("c8", 1e39j)],
    ],
)
def test_a_number_out_of_range(ops, dtype, value):
    x = np.ones(1, dtype)
    with pytest.raises(OverflowError, match=r"scale: argument 2 \(.* factor\) is "):
        ops.scale[1](x, value)
    assert x[0] == 1


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("i1", 1.0), ("f4", "1"), ("f4", None), ("f4", 1j), ("f4", np.ones(1)), ("i8", np.array(1))],
)
def test_a_number_of_the_wrong_type(ops, dtype, value):
    with pytest.raises(TypeError, match=r"argument 2 \(.* factor\) is of type"):
        ops.scale[1](np.ones(1, dtype), value)


def test_booleans(ops):
    flags = np.array([True, False])
    ops.flip[2](flags, np.False_)
    assert flags.tolist() == [False, True]
    ops.flip[2](flags, True)
    assert flags.all()
    with pytest.raises(OverflowError, match="neither true nor false"):
        ops.flip[2](flags, 2)


def test_rows_may_be_apart(ops):
    whole = np.full((6, 5), -1, np.int32)
    ops.number_2d[6](whole[::2, 1:3])
    expected = np.full((6, 5), -1)
    expected[::2, 1:3] = [[0, 1], [10, 11], [20, 21]]
    assert_array_equal(whole, expected)


def test_three_axes(ops):
    source = np.arange(120, dtype=np.int32).reshape(4, 5, 6).transpose(1, 0, 2)[:, :3, 1:]
    whole = np.zeros((10, 4, 6), np.int32)
    ops.copy_3d[source.size](source, whole[::2, 1:, :5])
    assert_array_equal(whole[::2, 1:, :5], source)
    assert whole.sum() == source.sum()


def test_the_stride_of_a_single_element_does_not_count(ops):
    whole = np.full((3, 3), -1, np.int32)
    ops.number_2d[3](whole[:, ::-4])
    assert whole[:, 2].tolist() == [0, 10, 20]


def test_an_element_of_several_numbers_is_one_more_axis(ops):
    points = np.zeros((3, 4), np.float32)
    ops.shift[3](points, (1, 2, 3, 4.5))
    assert points.tolist() == [[1, 2, 3, 4.5]] * 3
    with pytest.raises(ValueError, match="1 axis and then one of length 4"):
        ops.shift[3](points.ravel(), (1, 2, 3, 4))
    with pytest.raises(ValueError, match=r"points\) is not aligned to 16 bytes"):
        ops.shift[1](points.ravel()[1:5].reshape(1, 4), (1, 2, 3, 4))
    with pytest.raises(TypeError, match=r"by\) has to be a tuple or a list of 4 numbers"):
        ops.shift[3](points, (1, 2, 3))


def test_any_other_struct_is_bytes(ops):
    records = np.array([(1, 0.5), (2, 1.5)], RECORD)
    as_bytes = records.view(np.uint8).reshape(2, -1)
    ops.weigh[2](as_bytes, struct.pack("bd", -2, 4.0))
    assert records.tolist() == [(1, -7.5), (2, -6.5)]
    with pytest.raises(TypeError, match=r"other\) has to be 16 bytes"):
        ops.weigh[2](as_bytes, (-2, 4.0))


def test_pointers(ops):
    source, to = np.arange(4, dtype=np.int32).reshape(2, 2), np.zeros(16, np.uint8)
    ops.maybe_copy[4](source, to)
    assert to.view(np.int32).tolist() == [0, 1, 2, 3]
    ops.maybe_copy[4](None, to)
    assert to.view(np.int32).tolist() == [-1] * 4
    with pytest.raises(ValueError, match=r"from\) has the strides \(1, 2\)"):
        ops.maybe_copy[4](source.T, to)


def read_only(array):
    array.flags.writeable = False
    return array


def test_an_input_may_be_read_only(ops):
    c = floats()
    ops.add[4](read_only(floats()), floats(), c)
    assert c.tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("c", "error", "words"),
    [
        (np.zeros(4), TypeError, "holds float64, and has to hold float32"),
        (np.zeros(4, np.int32), TypeError, "holds int32, and has to hold float32"),
        (np.zeros(4, ">f4"), TypeError, "cannot be shared through DLPack"),
        ([0.0] * 4, TypeError, "is of type list"),
        (None, TypeError, "is of type NoneType"),
        (np.zeros((2, 2), "f4"), ValueError, r"has the shape \(2, 2\), and has to have 1 axis"),
        (np.zeros((), "f4"), ValueError, r"has the shape \(\)"),
        (np.zeros((1,) * 9, "f4"), ValueError, "has 9 axes, over the limit of 8"),
        (floats(8)[::2], ValueError, r"has the strides \(2,\)"),
        (floats()[::-1], ValueError, r"has the strides \(-1,\)"),
        (read_only(floats()), ValueError, "is read-only"),
        (np.zeros(17, "u1")[1:].view("f4"), ValueError, "is not aligned to 4 bytes"),
        (Foreign(None, [4]), ValueError, "has no memory"),
        (Foreign(64, [4], lanes=2), TypeError, "holds float32x2"),
        (Foreign(64, [4], flags=2), ValueError, "was copied"),
        (Foreign(64, [4], device=(2, 1)), ValueError, "is on cuda:1, and argument 1 is on cpu:0"),
        (Foreign(64, [4], device=(7, 0)), ValueError, "is on a device that accel lacks"),
    ],
)
def test_a_bad_array_is_named(ops, c, error, words):
    with pytest.raises(error, match=r"add: argument 3 \(accel::Span<float> c\) " + words):
        ops.add[4](floats(), floats(), c)


@pytest.mark.parametrize("rows", [np.s_[::-1], None])
def test_rows_step_forward(ops, rows):
    source = np.zeros((2, 2, 2), np.int32)
    source = np.broadcast_to(source[0], (2, 2, 2)) if rows is None else source[rows]
    with pytest.raises(ValueError, match=r"from\) has the strides .* steps forward"):
        ops.copy_3d[8](source, np.zeros((2, 2, 2), np.int32))


def test_a_wrong_count_lists_the_parameters(ops):
    with pytest.raises(TypeError, match=r"given 2 arguments.* a, .* b, accel::Span<float> c\)"):
        ops.add[4](floats(), floats())


def test_no_instance_or_several(ops):
    with pytest.raises(TypeError, match=r"(?s)no kernel named scale .*x of int32.*scale<double>"):
        ops.scale[4](np.zeros(4, np.int32), 2)
    out = np.zeros(1, np.int32)
    with pytest.raises(TypeError, match="more than one kernel named constant"):
        ops.constant[1](out)
    ops["constant< 2 >"][1](out)
    assert out[0] == 2


def test_names(ops):
    assert {"add", "math::scale<float>", "constant<1>"} < set(ops)
    assert not any("unlisted" in name for name in ops)
    for name in ["math::scale", "scale<std::int8_t>", "scale<signed char>"]:
        x = np.ones(1, np.int8)
        ops[name][1](x, 3)
        assert x[0] == 3
    with pytest.raises(AttributeError, match="no kernel named 'cale'; the module has .*add"):
        ops.cale  # noqa: B018
    with pytest.raises(KeyError, match="no kernel named 'constant<3>'"):
        ops["constant<3>"]


def test_shapes(ops):
    out = np.zeros(7, np.int32)
    ops.measure[(2, 3, 4), (np.int64(5), 6), 48](out)
    assert out.tolist() == [2, 3, 4, 5, 6, 1, 48]
    ops.measure[2, 32](out)
    assert out.tolist() == [2, 1, 1, 32, 1, 1, 0]


@pytest.mark.parametrize(
    ("size", "error", "words"),
    [
        (-1, ValueError, "negative"),
        (1.0, TypeError, "float"),
        (None, TypeError, "NoneType"),
        (2**64, OverflowError, "int"),
        ((1, 4096), ValueError, "block"),
        ((1, 1, -1), ValueError, "shared memory"),
        ((1,), TypeError, "grid, block"),
        (((1, 1, 1, 1), 1), ValueError, "three axes"),
    ],
)
def test_a_bad_size(ops, size, error, words):
    with pytest.raises(error, match=words):
        ops.measure[size](np.zeros(7, np.int32))


def test_a_missing_size(ops):
    with pytest.raises(TypeError, match=r"add\[threads\]"):
        ops.add(floats(), floats(), floats())


@pytest.mark.parametrize("library", [Foreign, Old, WithTable])
def test_each_kind_of_export_is_released_once(ops, library):
    x = floats(6)
    array = library(x.ctypes.data, [4], byte_offset=8)
    ops.scale[4](array, 2)
    assert x.tolist() == [0, 1, 4, 6, 8, 10]
    with pytest.raises(TypeError):
        ops.scale[4](array, "2")
    assert array.releases == 2
    assert array.streams == ([None, None] if library is Foreign else [])


@pytest.mark.parametrize("library", [Foreign, WithTable])
def test_flags_and_versions(ops, library):
    for words, export in [("version 2 of DLPack", {"major": 2}), ("read-only", {"flags": 1})]:
        array = library(64, [4], **export)
        with pytest.raises((TypeError, ValueError), match=words):
            ops.scale[4](array, 2)
        assert array.releases == 1
