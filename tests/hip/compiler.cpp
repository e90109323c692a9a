// The stand-in's hipRTC: its code objects are the host's shared objects.

#include <hip/hiprtc.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

struct _hiprtcProgram {  // NOLINT(bugprone-reserved-identifier): AMD's name
  std::string source;
  std::string log;
  std::string code;
};

namespace {

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// ROCm 7 made these lists const.
template <class Program, class List>
List last_parameter(hiprtcResult (*)(Program, int, List));
using Strings = decltype(last_parameter(hiprtcCompileProgram));

}  // namespace

hiprtcResult hiprtcCreateProgram(hiprtcProgram* prog, const char* src, const char* /*name*/, int /*numHeaders*/,
                                 Strings /*headers*/, Strings /*includeNames*/) {
  *prog = new _hiprtcProgram{src};
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram prog, int numOptions, Strings options) {
  std::string folder = std::filesystem::temp_directory_path() / "stand-in-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return HIPRTC_ERROR_INTERNAL_ERROR;
  std::ofstream(folder + "/source.cpp") << prog->source;
  std::string command = "cd '" + folder + "' && '" STAND_IN_COMPILER "' -include '" STAND_IN_SHIM "'";
  for (int i = 0; i < numOptions; ++i) {
    if (!std::string_view(options[i]).starts_with("--offload-arch=gfx")) command += std::string(" ") + options[i];
  }
  const int status = std::system((command + " -O1 -w -shared -fPIC source.cpp -o code 2> log").c_str());
  prog->log = contents(folder + "/log");
  prog->code = contents(folder + "/code");
  std::filesystem::remove_all(folder);
  return status == 0 ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram prog, size_t* logSizeRet) {
  *logSizeRet = prog->log.size();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram prog, char* log) {
  prog->log.copy(log, prog->log.size());
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram prog, size_t* codeSizeRet) {
  *codeSizeRet = prog->code.size();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram prog, char* code) {
  prog->code.copy(code, prog->code.size());
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* prog) {
  delete *prog;
  return HIPRTC_SUCCESS;
}
