#include "pocl.hpp"

#include "../measure.hpp"

#if BENCH_HAS_OPENCL

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <vector>

/// Linking to OpenCL would keep the benchmark from starting on a machine without it.
#define OPENCL(function) reinterpret_cast<decltype(&(function))>(from_opencl(#function))

namespace bench::peer {
namespace {

constexpr const char* opencl_source = R"(
kernel void matmul(global const float* a, global const float* b, global float* c, ulong n) {
    local float ta[256], tb[256];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (size_t t = 0; t < n; t += 16) {
        ta[y * 16 + x] = a[row * n + t + x];
        tb[y * 16 + x] = b[(t + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < 16; ++k) sum += ta[y * 16 + k] * tb[k * 16 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void reduce(global const float* in, global float* out) {
    local float part[256];
    size_t t = get_local_id(0);
    part[t] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t step = 128; step > 0; step /= 2) {
        if (t < step) part[t] += part[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0) out[get_group_id(0)] = part[0];
}
)";

cl_context context = nullptr;
cl_command_queue queue = nullptr;
cl_program program = nullptr;

void* from_opencl(const char* name) {
    static void* const library = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (library == nullptr) {
        throw Skipped("it needs OpenCL's loader, libOpenCL.so.1, and PoCL");
    }
    void* address = dlsym(library, name);
    require(address != nullptr, std::string("OpenCL's loader lacks ") + name);
    return address;
}

void check(cl_int status) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error("the PoCL peer: OpenCL error " + std::to_string(status));
    }
}

/// Calls a function that returns an object, and has its status as its last parameter.
template <class Function, class... Arguments>
auto create(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto object = function(arguments..., &status);
    check(status);
    return object;
}

cl_device_id find_pocl_device() {
    // The loader reports an error if it has no platform, and the list then stays empty.
    cl_platform_id platforms[16] = {};
    OPENCL(clGetPlatformIDs)(std::size(platforms), platforms, nullptr);
    for (cl_platform_id platform : platforms) {
        char name[256] = "";
        cl_device_id device = nullptr;
        if (platform != nullptr &&
            OPENCL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr) ==
                CL_SUCCESS &&
            std::string_view(name) == "Portable Computing Language" &&
            OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) ==
                CL_SUCCESS) {
            return device;
        }
    }
    throw Skipped("it needs PoCL, which Debian has as pocl-opencl-icd");
}

cl_mem buffer_of(std::span<float> values) {
    return create(OPENCL(clCreateBuffer), context, cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                  values.size_bytes(), values.data());
}

/// The kernel writes `result`, which has `count` floats.
template <class... Arguments>
PoclKernel prepare(const char* name, const std::vector<std::size_t>& threads,
                   const std::vector<std::size_t>& block, cl_mem result, std::size_t count,
                   Arguments... arguments) {
    cl_kernel kernel = create(OPENCL(clCreateKernel), program, name);
    cl_uint position = 0;
    (check(OPENCL(clSetKernelArg)(kernel, position++, sizeof(Arguments), &arguments)), ...);
    const auto run = [=, enqueue = OPENCL(clEnqueueNDRangeKernel), finish = OPENCL(clFinish)] {
        check(enqueue(queue, kernel, static_cast<cl_uint>(threads.size()), nullptr, threads.data(),
                      block.data(), 0, nullptr, nullptr));
        check(finish(queue));
    };
    const auto download = [=] {
        std::vector<float> values(count);
        check(OPENCL(clEnqueueReadBuffer)(queue, result, CL_TRUE, 0, count * sizeof(float),
                                          values.data(), 0, nullptr, nullptr));
        return values;
    };
    return {run, download};
}

} // namespace

void open_pocl(unsigned threads) {
    if (program != nullptr) {
        return;
    }
    // PoCL counts the machine's cores, not the process's. Its releases name the limit differently.
    for (const char* setting : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
        setenv(setting, std::to_string(threads).c_str(), 1);
    }
    cl_device_id device = find_pocl_device();
    cl_uint units = 0;
    check(OPENCL(clGetDeviceInfo)(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                                  nullptr));
    require(units == threads,
            "PoCL has " + std::to_string(units) + " threads, and accel " + std::to_string(threads));

    context = create(OPENCL(clCreateContext), nullptr, 1U, &device, nullptr, nullptr);
    queue = create(OPENCL(clCreateCommandQueue), context, device, cl_command_queue_properties{});
    const char* source = opencl_source;
    program = create(OPENCL(clCreateProgramWithSource), context, 1U, &source, nullptr);
    check(OPENCL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr));
}

PoclKernel pocl_matmul(std::span<float> a, std::span<float> b, std::size_t n) {
    std::vector<float> zeros(n * n);
    cl_mem c = buffer_of(zeros);
    return prepare("matmul", {n, n}, {16, 16}, c, zeros.size(), buffer_of(a), buffer_of(b), c,
                   cl_ulong{n});
}

PoclKernel pocl_reduce(std::span<float> in) {
    std::vector<float> zeros(in.size() / 256);
    cl_mem out = buffer_of(zeros);
    return prepare("reduce", {in.size()}, {256}, out, zeros.size(), buffer_of(in), out);
}

} // namespace bench::peer

#else

namespace bench::peer {

void open_pocl(unsigned) { throw Skipped("it needs a build with OpenCL's headers, and PoCL"); }
PoclKernel pocl_matmul(std::span<float>, std::span<float>, std::size_t) { return {}; }
PoclKernel pocl_reduce(std::span<float>) { return {}; }

} // namespace bench::peer

#endif
