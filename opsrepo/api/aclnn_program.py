"""A program that makes one aclnn call. It imports nothing of opsrepo, so that it starts quickly.

Its argument is a file that holds the call. The same file then gets the bytes of the tensors.
"""

import ctypes
import pickle
import sys
from ctypes import byref, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

REFUSED = 3
"""The exit status when the first phase turns the arguments down."""
_TO_DEVICE, _TO_HOST = 1, 2
_ARRAYS: dict[str, Any] = {"aclIntArray": c_int64, "aclFloatArray": ctypes.c_float, "aclBoolArray": ctypes.c_bool}


class _Caller:
    def __init__(self, libraries: list[str]) -> None:
        *_, self.library = (ctypes.CDLL(each, ctypes.RTLD_GLOBAL) for each in libraries)
        self._toolkit = ctypes.CDLL(None)
        self.buffers: list[tuple[c_void_p, int]] = []

    def do(self, function: str, *arguments: Any) -> None:
        if getattr(self._toolkit, function)(*arguments):
            sys.exit(1)

    def _made(self, kind: str, *arguments: Any) -> c_void_p:
        function = getattr(self._toolkit, kind.replace("acl", "aclCreate"))
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def allocated(self, size: int) -> c_void_p:
        address = c_void_p()
        if size:
            self.do("aclrtMalloc", byref(address), c_size_t(size), 0)
        return address

    def argument(self, kind: str, value: Any) -> Any:
        if value is None:
            return None
        if kind == "aclTensor":
            return self._tensor(**value)
        if kind == "aclScalar":
            return self._made(kind, *value)
        if kind in _ARRAYS:
            return self._made(kind, (_ARRAYS[kind] * len(value))(*value), c_uint64(len(value)))
        if kind.endswith("List"):
            members = [self.argument(kind.removesuffix("List"), each) for each in value]
            return self._made(kind, (c_void_p * len(members))(*members), c_uint64(len(members)))
        return getattr(ctypes, kind)(value)

    def _tensor(
        self,
        shape: list[int],
        strides: list[int],
        dtype: int,
        layout: int,
        stored: list[int],
        size: int,
        data: bytes | None,
    ) -> c_void_p:
        address = self.allocated(size)
        if data:
            self.do("aclrtMemcpy", address, c_size_t(size), data, c_size_t(size), _TO_DEVICE)
        self.buffers.append((address, size))
        view, steps, storage = ((c_int64 * len(each))(*each) for each in (shape, strides, stored))
        return self._made(
            "aclTensor",
            view,
            c_uint64(len(shape)),
            dtype,
            steps,
            c_int64(0),
            layout,
            storage,
            c_uint64(len(stored)),
            address,
        )

    def fetched(self, address: c_void_p, size: int) -> bytes:
        buffer = ctypes.create_string_buffer(size)
        if size:
            self.do("aclrtMemcpy", buffer, c_size_t(size), address, c_size_t(size), _TO_HOST)
        return buffer.raw


def main(path: str) -> None:
    with open(path, "rb") as file:
        libraries, name, arguments, wanted = pickle.load(file)
    caller, workspace, executor = _Caller(libraries), c_uint64(), c_void_p()
    caller.do("aclInit", None)
    caller.do("aclrtSetDevice", 0)
    made = [caller.argument(*each) for each in arguments]
    if status := getattr(caller.library, f"{name}GetWorkspaceSize")(*made, byref(workspace), byref(executor)):
        print(f"{name}GetWorkspaceSize returned {status}.", file=sys.stderr)
        sys.exit(REFUSED)
    caller.do(name, caller.allocated(workspace.value), workspace, executor, None)
    caller.do("aclrtSynchronizeDevice")
    with open(path, "wb") as file:
        pickle.dump([caller.fetched(*caller.buffers[index]) for index in wanted], file)


if __name__ == "__main__":
    main(sys.argv[1])
