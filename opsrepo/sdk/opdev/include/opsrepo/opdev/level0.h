// What stands in for each l0op function that the operators of a library call and do not define.
#pragma once

namespace opsrepo::opdev {

class Arguments;

// Takes the parameters in order. It needs no other header, so that the generated functions compile at once.
class Level0 {
public:
    // Ends the program if the built-in layer lacks the function, whose result type cannot be known.
    Level0(const char* name, const char* signature);
    Level0(const Level0&) = delete;
    ~Level0();

    Level0& Executor(const void* executor);
    Level0& Tensor(const void* tensor);
    Level0& TensorList(const void* list);
    Level0& Scalar(const void* scalar);
    Level0& IntArray(const void* array);
    Level0& Shape(const void* shape);
    Level0& Strides(const void* strides);
    Level0& Text(const void* text);
    Level0& String(const void* text);  // a std::string
    Level0& DataType(int type);
    Level0& Integer(long value);
    Level0& IntegerAt(const void* value);  // 32 bits wide
    Level0& Flag(bool value);
    Level0& Real(double value);

    const void* Call();
    const void* CallForList();
    void CallForPair(const void*& first, const void*& second);

private:
    const void* CurrentExecutor() const;

    const char* name_;
    const void* executor_ = nullptr;
    Arguments* arguments_;
};

}  // namespace opsrepo::opdev
