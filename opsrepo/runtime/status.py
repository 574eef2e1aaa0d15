"""The status codes that the device process returns. The headers in sdk/acl hold the same numbers."""

from enum import IntEnum

from opsrepo.model.errors import OpsrepoError


class Status(IntEnum):
    SUCCESS = 0
    INVALID_PARAM = 100000
    UNINITIALIZE = 100001
    REPEAT_INITIALIZE = 100002
    INVALID_FILE = 100003
    REPEAT_FINALIZE = 100037
    RT_PARAM_INVALID = 107000
    RT_INVALID_DEVICEID = 107001
    RT_CONTEXT_NULL = 107002
    RT_STREAM_CONTEXT = 107003
    RT_CAPTURE_DEPENDENCY = 107024
    RT_STREAM_UNJOINED = 107025
    RT_MODEL_CAPTURED = 107026
    RT_STREAM_CAPTURED = 107027
    RT_EVENT_CAPTURED = 107028
    RT_STREAM_NOT_CAPTURED = 107029
    RT_CAPTURE_MODE_NOT_SUPPORT = 107030
    RT_STREAM_CAPTURE_UNMATCHED = 107036
    PARAM_NULLPTR = 161001
    PARAM_INVALID = 161002
    RT_FEATURE_NOT_SUPPORT = 207000
    RT_MEMORY_ALLOCATION = 207001
    RUNTIME_ERROR = 361001
    INTERNAL_ERROR = 500000
    RT_AICORE_EXCEPTION = 507015
    RT_VECTOR_CORE_EXCEPTION = 507035
    INNER = 561000
    INFERSHAPE_ERROR = 561001
    TILING_ERROR = 561002
    FIND_KERNEL_ERROR = 561003
    KERNEL_PKG_NOT_FOUND = 561112


class CallError(OpsrepoError):
    """A call into the runtime is refused with this status."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status
