from opsrepo.device.profiling.profiler import Profiler


def profile_of(kernels, *arguments, **options):
    profilers = []

    def observer(context):
        profilers.append(Profiler(context))
        return profilers[-1]

    kernels.run(*arguments, observers=[observer], **options)
    return profilers[-1].profile
