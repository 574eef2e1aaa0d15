"""The Fourier transform of real rows, as pairs of floats. The kernel is given its matrix of factors; this needs none."""

import numpy as np


def reference(x, dft, n, norm):
    spectrum = np.fft.rfft(x.astype(np.float64), n, norm={1: "backward", 2: "forward", 3: "ortho"}[norm])
    return np.stack([spectrum.real, spectrum.imag], axis=-1)
