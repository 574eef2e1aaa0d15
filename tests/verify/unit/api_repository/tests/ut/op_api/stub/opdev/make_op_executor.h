#error "Such a stub is written against CANN's internals."
