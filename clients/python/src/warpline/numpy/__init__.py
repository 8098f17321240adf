"""NumPy on a Warpline service: `import warpline.numpy as np`.

It is also a namespace of the Python Array API standard. The service is found as `warpline.Client()` finds it.
"""

from numpy import __version__ as __version__

from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import random as random
from . import testing as testing
from . import typing as typing
from ._aliases import *
from ._bits import *
from ._calculus import *
from ._complex import *
from ._convolution import *
from ._core import missing as _missing
from ._core import ndarray as ndarray
from ._creation import *
from ._cumulative import *
from ._devices import *
from ._dtypes import *
from ._einsum import *
from ._elementwise import *
from ._elementwise_routines import *
from ._files import *
from ._functional import *
from ._grids import *
from ._histograms import *
from ._index_arrays import *
from ._inspection import *
from ._joining import *
from ._manipulation import *
from ._nan_functions import *
from ._padding import *
from ._polynomials import *
from ._products import *
from ._quantiles import *
from ._reductions import *
from ._scalar_types import *
from ._searching import *
from ._sets import *
from ._sorting import *
from ._statistics import *
from ._take_put import *
from ._ufunc import *
from ._ufunc_errors import *
from ._windows import *

__array_api_version__ = "2025.12"
__getattr__ = _missing(__name__)
