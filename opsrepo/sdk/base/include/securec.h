// The bounds-checked C functions (C11 Annex K, with the toolkit's error numbers). Valid C, with nothing to link.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
// "_AND_RESET" means that the destination was cleared.
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

static inline errno_t opsrepo_check_destination(const void* dest, size_t destMax)
{
    return destMax == 0 || destMax > SECUREC_MEM_MAX_LEN ? ERANGE : dest == NULL ? EINVAL : EOK;
}

static inline errno_t memset_s(void* dest, size_t destMax, int value, size_t count)
{
    errno_t status = opsrepo_check_destination(dest, destMax);
    if (status != EOK) {
        return status;
    }
    memset(dest, value, count < destMax ? count : destMax);
    return count > destMax ? ERANGE_AND_RESET : EOK;
}

static inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count)
{
    errno_t status = opsrepo_check_destination(dest, destMax);
    if (status != EOK) {
        return status;
    }
    if (src == NULL || count > destMax) {
        memset(dest, 0, destMax);
        return src == NULL ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    memmove(dest, src, count);
    return EOK;
}

static inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count)
{
    uintptr_t to = (uintptr_t)dest, from = (uintptr_t)src;
    errno_t status = memmove_s(dest, destMax, src, count);
    if (status == EOK && to != from && (to > from ? to - from : from - to) < count) {
        memset(dest, 0, destMax);
        return EOVERLAP_AND_RESET;
    }
    return status;
}

// Writes at most `count` characters of `src`, and a terminator, at dest[start].
static inline errno_t opsrepo_place_text(char* dest, size_t destMax, size_t start, const char* src, size_t count)
{
    size_t length = 0;
    while (src != NULL && length < count && src[length] != 0) {
        ++length;
    }
    if (src == NULL || start + length >= destMax) {
        dest[0] = 0;
        return src == NULL || start == destMax ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    memmove(dest + start, src, length);
    dest[start + length] = 0;
    return EOK;
}

static inline errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count)
{
    errno_t status = opsrepo_check_destination(dest, destMax);
    return status != EOK ? status : opsrepo_place_text(dest, destMax, 0, src, count);
}

static inline errno_t strncat_s(char* dest, size_t destMax, const char* src, size_t count)
{
    errno_t status = opsrepo_check_destination(dest, destMax);
    size_t start = 0;
    while (status == EOK && start < destMax && dest[start] != 0) {
        ++start;
    }
    return status != EOK ? status : opsrepo_place_text(dest, destMax, start, src, count);
}

static inline errno_t strcpy_s(char* dest, size_t destMax, const char* src)
{
    return strncpy_s(dest, destMax, src, SIZE_MAX);
}

static inline errno_t strcat_s(char* dest, size_t destMax, const char* src)
{
    return strncat_s(dest, destMax, src, SIZE_MAX);
}

// The printing functions return -1 when the text does not fit. The "n" forms keep what did fit.
static inline int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list arguments)
{
    if (opsrepo_check_destination(dest, destMax) != EOK) {
        return -1;
    }
    size_t room = count < destMax ? count + 1 : destMax;
    dest[0] = 0;
    int length = format == NULL ? -1 : vsnprintf(dest, room, format, arguments);
    return length >= 0 && (size_t)length < room ? length : -1;
}

static inline int vsprintf_s(char* dest, size_t destMax, const char* format, va_list arguments)
{
    int length = vsnprintf_s(dest, destMax, destMax, format, arguments);
    if (length < 0 && opsrepo_check_destination(dest, destMax) == EOK) {
        dest[0] = 0;
    }
    return length;
}

static inline int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf_s(dest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

static inline int sprintf_s(char* dest, size_t destMax, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf_s(dest, destMax, format, arguments);
    va_end(arguments);
    return length;
}

// These return the length of what did fit.
static inline int vsnprintf_truncated_s(char* dest, size_t destMax, const char* format, va_list arguments)
{
    if (opsrepo_check_destination(dest, destMax) != EOK) {
        return -1;
    }
    int length = vsnprintf_s(dest, destMax, destMax, format, arguments);
    return length < 0 && format != NULL ? (int)strlen(dest) : length;
}

static inline int snprintf_truncated_s(char* dest, size_t destMax, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf_truncated_s(dest, destMax, format, arguments);
    va_end(arguments);
    return length;
}

static inline char* strtok_s(char* text, const char* separators, char** rest)
{
    if (separators == NULL || rest == NULL || (text == NULL && *rest == NULL)) {
        return NULL;
    }
    char* token = text != NULL ? text : *rest;
    token += strspn(token, separators);
    *rest = token + strcspn(token, separators);
    if (**rest != 0) {
        *(*rest)++ = 0;
    }
    return *token != 0 ? token : NULL;
}
