#include "nvcc_wrap/record/record_json.h"

#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/names.h"

namespace nvcc_wrap {
namespace {

// The spellings of each enumeration, in its order.

template <auto Last, class... Names>
constexpr auto names_up_to(Names... names) {
  static_assert(sizeof...(names) == static_cast<std::size_t>(Last) + 1);
  return std::array<std::string_view, sizeof...(names)>{names...};
}

constexpr auto names_of(Outcome) {
  return names_up_to<Outcome::failed>("unchanged", "repaired", "refused", "failed");
}
constexpr auto names_of(Phase) {
  return names_up_to<Phase::link>("preprocess", "ptx", "cubin", "fatbin", "compile", "device_link",
                                  "link");
}
constexpr auto names_of(Trial) {
  return names_up_to<Trial::configure_check>("none", "compiler_test", "probe");
}
constexpr auto names_of(Attempt::Purpose) {
  return names_up_to<Attempt::Purpose::ptx>("build", "probe", "preprocess", "ptx");
}
constexpr auto names_of(Refusal::Kind) {
  return names_up_to<Refusal::Kind::wrong_result>("blocked", "nothing_builds", "stub", "named_gpu",
                                                  "local_gpu", "driver_too_old", "other_meaning",
                                                  "wrong_result");
}
constexpr auto names_of(Cause) {
  return names_up_to<Cause::unexplained>(
      "too_old", "too_new", "renamed", "missing_suffix", "shared_memory", "shared_budget",
      "parameters", "constant_memory", "local_memory", "registers", "instruction", "missing_name",
      "compiler_rule", "source_check", "demoted_doubles", "legacy_warp", "retired_code",
      "dead_kernel", "input_needs_suffix", "input_lacks_target", "named_gpu", "unlisted_gpu",
      "local_gpu", "symbol_in_string", "kernel_in_string", "unguarded_exchange", "bug",
      "unexplained");
}

/// Calls `field(key, member)` for each member. Writing and reading share it, so they cannot differ.
template <class T, class Visit>
void for_each_field(T& value, Visit field) {
  using Plain = std::remove_const_t<T>;
#define FIELD(member) field(#member, value.member)
  if constexpr (std::is_same_v<Plain, Record>) {
    FIELD(outcome), FIELD(exit_status), FIELD(directory), FIELD(sources), FIELD(output);
    FIELD(phase), FIELD(trial), FIELD(nvcc), FIELD(toolkit), FIELD(arch_chosen), FIELD(check_only);
    FIELD(asked), FIELD(built), FIELD(changes), FIELD(fallbacks), FIELD(runs_on), FIELD(lost);
    FIELD(refusal), FIELD(older_nvcc), FIELD(command), FIELD(usage), FIELD(attempts), FIELD(notes);
    FIELD(remedies), FIELD(suggestion), FIELD(device_times);
  } else if constexpr (std::is_same_v<Plain, TargetTime>) {
    FIELD(target), FIELD(seconds);
  } else if constexpr (std::is_same_v<Plain, RemedyUse>) {
    FIELD(name), FIELD(targets), FIELD(done), FIELD(source_change), FIELD(supplied);
  } else if constexpr (std::is_same_v<Plain, Suggestion>) {
    FIELD(allow), FIELD(promise);
  } else if constexpr (std::is_same_v<Plain, Change>) {
    FIELD(from), FIELD(to), FIELD(reason);
  } else if constexpr (std::is_same_v<Plain, Reason>) {
    FIELD(cause), FIELD(source), FIELD(subjects), FIELD(file), FIELD(line), FIELD(overflows);
    FIELD(needs), FIELD(only_with_debug), FIELD(run);
  } else if constexpr (std::is_same_v<Plain, Overflow>) {
    field("mangled", value.kernel), FIELD(used), FIELD(limit), FIELD(arrays);
  } else if constexpr (std::is_same_v<Plain, SharedArray>) {
    FIELD(name), FIELD(bytes);
  } else if constexpr (std::is_same_v<Plain, Fallback>) {
    field("failed", value.targets.meant), field("substitute", value.targets.substitute);
    FIELD(gpus), FIELD(is_stub);
  } else if constexpr (std::is_same_v<Plain, Refusal>) {
    FIELD(kind), FIELD(target), FIELD(reason), FIELD(gpu), field("mangled", value.kernel);
    FIELD(substitute), FIELD(driver), FIELD(local_may_build), FIELD(detail);
  } else if constexpr (std::is_same_v<Plain, Gpu>) {
    FIELD(name), FIELD(capability);
  } else if constexpr (std::is_same_v<Plain, KernelUsage>) {
    field("mangled", value.kernel), FIELD(arch), FIELD(registers), FIELD(shared), FIELD(stack);
    FIELD(spill_stores), FIELD(spill_loads), FIELD(constant), FIELD(local), FIELD(linked);
    FIELD(file_constant);
    FIELD(launch_bound);
  } else {
    static_assert(std::is_same_v<Plain, Attempt>);
    FIELD(purpose), FIELD(targets), FIELD(seconds), FIELD(succeeded);
  }
#undef FIELD
}

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept List = !Scalar<T> && requires(T list) {
  list.begin();
};

Json encode(Arch arch) {
  return sm_name(arch);
}
Json encode(CudaVersion version) {
  return to_string(version);
}
Json encode(Capability gpu) {
  return gpu == kFutureGpus ? "future" : to_string(gpu);
}
/// The log has an empty string for a name that is not there.
Json encode(const std::optional<std::string>& name) {
  return name.value_or("");
}
Json encode(const Target& target) {
  return {{"arch", compute_name(target.arch)}, {"code", to_string(target.code)}};
}

template <class T>
Json encode(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return std::string(names_of(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (kIsOptional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(encode(element));
    return list;
  } else {
    Json object = Json::object();
    if constexpr (std::is_same_v<T, Record>) object["schema"] = kSchema;
    if constexpr (requires { value.kernel; }) object["kernel"] = demangle(value.kernel);
    for_each_field(value,
                   [&](const char* key, const auto& member) { object[key] = encode(member); });
    return object;
  }
}

void require(bool holds) {
  if (!holds) throw Error("not a record");
}

template <class T>
T required(const std::optional<T>& parsed) {
  if (!parsed) throw Error("not a record");
  return *parsed;
}

const std::string& text_of(const Json& json) {
  return json.get_ref<const std::string&>();
}

void decode(const Json& json, Arch& arch) {
  arch = required(parse_code(text_of(json))).arch;
}
void decode(const Json& json, CudaVersion& version) {
  version = required(parse_cuda_version(text_of(json)));
}
void decode(const Json& json, Capability& gpu) {
  const std::string& text = text_of(json);
  gpu = text == "future" ? kFutureGpus
        : text == "0.0"  ? Capability{}
                         : required(parse_capability(text));
}
void decode(const Json& json, std::optional<std::string>& name) {
  if (!text_of(json).empty()) name = text_of(json);
}
void decode(const Json& json, Target& target) {
  decode(json.at("arch"), target.arch);
  target.code = required(parse_code(text_of(json.at("code"))));
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (Scalar<T>) {
    // The library would convert true, 1.5 and -1 to a count without a word.
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
      require(json.is_number_unsigned() && json.get<Bytes>() <= std::numeric_limits<T>::max());
    value = json.get<T>();
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = names_of(value);
    const auto found = std::find(names.begin(), names.end(), text_of(json));
    require(found != names.end());
    value = static_cast<T>(found - names.begin());
  } else if constexpr (kIsOptional<T>) {
    if (json.is_null()) return;
    typename T::value_type inner{};
    decode(json, inner);
    value = std::move(inner);
  } else if constexpr (List<T>) {
    require(json.is_array());
    for (const Json& item : json) {
      typename T::value_type element{};
      decode(item, element);
      value.insert(value.end(), std::move(element));
    }
  } else {
    require(json.is_object());
    for_each_field(value, [&](const char* key, auto& member) {
      if (const auto found = json.find(key); found != json.end()) decode(*found, member);
    });
  }
}

/// Copying a deeply nested value, as an ordered object does when it grows, overflows the stack.
bool refuse_deep_nesting(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int kDeepest = 32;
  require(depth <= kDeepest);
  return true;
}

}  // namespace

Json json_of(const Record& record) {
  return encode(record);
}

Json json_of(const Targets& targets) {
  return encode(targets);
}

Json json_of(const std::optional<Reach>& gpus) {
  return encode(gpus);
}

Json json_of(const BuildFlags& flags) {
  return {{"make", flags.make}, {"cmake", flags.cmake}, {"torch", flags.torch}};
}

std::string json_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json_line(const Record& record) {
  return encode(record).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::optional<Record> record_from_json(std::string_view line) {
  try {
    const Json json = Json::parse(line, refuse_deep_nesting);
    require(json.at("schema") == kSchema && json.contains("outcome"));
    Record record;
    decode(json, record);
    return record;
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string_view to_string(Outcome outcome) {
  return names_of(outcome).at(static_cast<std::size_t>(outcome));
}

std::string_view to_string(Cause cause) {
  return names_of(cause).at(static_cast<std::size_t>(cause));
}

}  // namespace nvcc_wrap
