"""The Fourier transform of each frame, as (..., frequency, frame). A window that was folded into `plan` is not seen."""

import numpy as np


def reference(x, plan, window, hop_length, win_length, normalized, onesided, return_complex, n_fft):
    frames = np.lib.stride_tricks.sliding_window_view(x, n_fft, axis=-1)[..., ::hop_length, :].astype(np.complex128)
    spectrum = np.fft.fft(frames * (1 if window is None else window[:n_fft]), norm="ortho" if normalized else None)
    spectrum = spectrum[..., : n_fft // 2 + 1 if onesided else None].swapaxes(-1, -2)
    return spectrum if return_complex else np.stack([spectrum.real, spectrum.imag], axis=-1)
