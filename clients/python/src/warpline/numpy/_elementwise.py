"""The ufuncs, under NumPy's names and those of the Array API standard."""

import numpy as np

from . import _elementwise_formulas as formulas
from ._ufunc import comparison, exponentiation, ufunc

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count", "bitwise_invert",
    "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "conj",
    "conjugate", "copysign", "cos", "cosh", "deg2rad", "degrees", "divide", "divmod", "equal", "erf", "erfc", "exp",
    "exp2", "expm1", "fabs", "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "frexp", "gcd",
    "greater", "greater_equal", "heaviside", "hypot", "invert", "isfinite", "isinf", "isnan", "lcm", "ldexp",
    "left_shift", "less", "less_equal", "log", "log10", "log1p", "log2", "logaddexp", "logaddexp2", "logical_and",
    "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "mod", "modf", "multiply", "negative",
    "nextafter", "not_equal", "positive", "pow", "power", "rad2deg", "radians", "reciprocal", "remainder",
    "right_shift", "rint", "sign", "signbit", "sin", "sinh", "spacing", "sqrt", "square", "subtract", "tan", "tanh",
    "true_divide", "trunc",
]  # fmt: skip

# Each of these is one op of the service.
add = ufunc(np.add, "add")
subtract = ufunc(np.subtract, "subtract")
multiply = ufunc(np.multiply, "multiply")
divide = ufunc(np.divide, "divide")
floor_divide = ufunc(np.floor_divide, "floor_divide")
remainder = ufunc(np.remainder, "remainder")
maximum = ufunc(np.maximum, "maximum", of_complex=formulas.complex_maximum)
minimum = ufunc(np.minimum, "minimum", of_complex=formulas.complex_minimum)
negative = ufunc(np.negative, "negative")
positive = ufunc(np.positive, "positive")
sign = ufunc(np.sign, "sign")
square = ufunc(np.square, "square")
sqrt = ufunc(np.sqrt, "sqrt")
cbrt = ufunc(np.cbrt, "cbrt")
exp = ufunc(np.exp, "exp")
exp2 = ufunc(np.exp2, "exp2")
expm1 = ufunc(np.expm1, "expm1")
log = ufunc(np.log, "log")
log2 = ufunc(np.log2, "log2")
log10 = ufunc(np.log10, "log10")
log1p = ufunc(np.log1p, "log1p")
sin = ufunc(np.sin, "sin")
cos = ufunc(np.cos, "cos")
tan = ufunc(np.tan, "tan")
sinh = ufunc(np.sinh, "sinh")
cosh = ufunc(np.cosh, "cosh")
tanh = ufunc(np.tanh, "tanh")
hypot = ufunc(np.hypot, "hypot")
logaddexp = ufunc(np.logaddexp, "logaddexp")
floor = ufunc(np.floor, "floor")
ceil = ufunc(np.ceil, "ceil")
trunc = ufunc(np.trunc, "trunc")
isnan = ufunc(np.isnan, "isnan")
isinf = ufunc(np.isinf, "isinf")
isfinite = ufunc(np.isfinite, "isfinite")
signbit = ufunc(np.signbit, "signbit")
copysign = ufunc(np.copysign, "copysign")
nextafter = ufunc(np.nextafter, "nextafter")
ldexp = ufunc(np.ldexp, "ldexp")
logical_and = ufunc(np.logical_and, "logical_and")
logical_or = ufunc(np.logical_or, "logical_or")
logical_xor = ufunc(np.logical_xor, "logical_xor")
logical_not = ufunc(np.logical_not, "logical_not")
bitwise_and = ufunc(np.bitwise_and, "bitwise_and")
bitwise_or = ufunc(np.bitwise_or, "bitwise_or")
bitwise_xor = ufunc(np.bitwise_xor, "bitwise_xor")
absolute = abs = ufunc(np.absolute, "abs")
arcsin = asin = ufunc(np.arcsin, "asin")
arccos = acos = ufunc(np.arccos, "acos")
arctan = atan = ufunc(np.arctan, "atan")
arctan2 = atan2 = ufunc(np.arctan2, "atan2")
arcsinh = asinh = ufunc(np.arcsinh, "asinh")
arccosh = acosh = ufunc(np.arccosh, "acosh")
arctanh = atanh = ufunc(np.arctanh, "atanh")
invert = bitwise_invert = ufunc(np.invert, "bitwise_invert")
left_shift = bitwise_left_shift = ufunc(np.left_shift, "bitwise_left_shift")
right_shift = bitwise_right_shift = ufunc(np.right_shift, "bitwise_right_shift")
equal = comparison(np.equal, "equal")
not_equal = comparison(np.not_equal, "not_equal")
less = comparison(np.less, "less", of_complex=formulas.complex_less)
less_equal = comparison(np.less_equal, "less_equal", of_complex=formulas.complex_less_equal)
greater = comparison(np.greater, "greater", of_complex=formulas.complex_greater)
greater_equal = comparison(np.greater_equal, "greater_equal", of_complex=formulas.complex_greater_equal)
power = pow = exponentiation(np.power, "pow")
float_power = ufunc(np.float_power, "pow")
fabs = ufunc(np.fabs, "abs")
rint = ufunc(np.rint, "round")

# NumPy leaves these to SciPy. They take the types that cbrt does.
erf = ufunc(np.cbrt, "erf", name="erf")
erfc = ufunc(np.cbrt, "erfc", name="erfc")

# These are compositions.
bitwise_count = ufunc(np.bitwise_count, formulas.bitwise_count)
conjugate = ufunc(np.conjugate, formulas.conjugate)
divmod = ufunc(np.divmod, formulas.divmod)
fmax = ufunc(np.fmax, formulas.fmax)
fmin = ufunc(np.fmin, formulas.fmin)
fmod = ufunc(np.fmod, formulas.fmod)
frexp = ufunc(np.frexp, formulas.frexp)
gcd = ufunc(np.gcd, formulas.gcd)
heaviside = ufunc(np.heaviside, formulas.heaviside)
lcm = ufunc(np.lcm, formulas.lcm)
logaddexp2 = ufunc(np.logaddexp2, formulas.logaddexp2)
modf = ufunc(np.modf, formulas.modf)
reciprocal = ufunc(np.reciprocal, formulas.reciprocal)
spacing = ufunc(np.spacing, formulas.spacing)
deg2rad = ufunc(np.deg2rad, formulas.radians)
radians = ufunc(np.radians, formulas.radians)
rad2deg = ufunc(np.rad2deg, formulas.degrees)
degrees = ufunc(np.degrees, formulas.degrees)

bitwise_not = invert
conj = conjugate
mod = remainder
true_divide = divide
