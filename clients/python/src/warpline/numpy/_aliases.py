"""The names that are NumPy's own objects: types, constants, settings, and functions that never see an array's elements."""

from numpy import (
    base_repr, binary_repr, bool, bool_, byte, cdouble, complex64, complex128, complexfloating, csingle, double, dtype, dtypes, e,
    errstate, euler_gamma, exceptions, float16, float32, float64, floating, format_float_positional, format_float_scientific,
    generic, get_printoptions, geterr, half, index_exp, inexact, inf, int8, int16, int32, int64, int_, intc, integer, intp,
    issubdtype, long, longlong, nan, ndindex, newaxis, number, pi, printoptions, promote_types, s_, set_printoptions, seterr, short,
    signedinteger, single, ubyte, uint, uint8, uint16, uint32, uint64, uintc, uintp, ulong, ulonglong, unsignedinteger, ushort,
    False_, True_,
)

__all__ = [
    "False_", "True_", "base_repr", "binary_repr", "bool", "bool_", "byte", "cdouble", "complex128", "complex64",
    "complexfloating", "csingle", "double", "dtype", "dtypes", "e", "errstate", "euler_gamma", "exceptions",
    "float16", "float32", "float64", "floating", "format_float_positional", "format_float_scientific", "generic",
    "get_printoptions", "geterr", "half", "index_exp", "inexact", "inf", "int16", "int32", "int64", "int8", "int_",
    "intc", "integer", "intp", "issubdtype", "long", "longlong", "nan", "ndindex", "newaxis", "number", "pi",
    "printoptions", "promote_types", "s_", "set_printoptions", "seterr", "short", "signedinteger", "single",
    "ubyte", "uint", "uint16", "uint32", "uint64", "uint8", "uintc", "uintp", "ulong", "ulonglong",
    "unsignedinteger", "ushort",
]  # fmt: skip
