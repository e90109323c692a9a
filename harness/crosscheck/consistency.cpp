#include "harness/crosscheck/consistency.hpp"

#include <algorithm>
#include <optional>

#include "functions/definitions/definitions.hpp"
#include "harness/run/cases.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

constexpr u64 chunk_inputs = 1 << 16;

// What is asked of the subject for each pair (x, y).
// clang-format off
enum Question {
  is_nan, is_inf, is_finite, is_normal, sign_bit, classify, eq, ne, lt, le, gt, ge, is_less, is_less_equal, is_greater,
  is_greater_equal, is_less_greater, is_unordered, maximum, minimum, ne_itself,
  y_is_nan, y_lt_x, eq_zero, lt_zero, gt_zero, questions
};
// clang-format on

// The later questions put other arguments to an earlier one's code.
Question code_of(Question question) {
  return question < y_is_nan ? question : std::array{is_nan, lt, eq, lt, gt}.at(question - y_is_nan);
}

Args arguments_of(Question question, const Args& pair) {
  if (question == y_is_nan || question == y_lt_x) return {pair[1], pair[0]};
  if (question == ne_itself) return {pair[0], pair[0]};
  return question >= eq_zero ? Args{pair[0], 0} : pair;
}

Class class_of_bits(const Format& format, Bits bits) {
  if (format.is_nan(bits)) return nan_class;
  if (format.is_inf(bits)) return infinite_class;
  return format.is_zero(bits) ? zero_class : format.is_subnormal(bits) ? subnormal_class : normal_class;
}

// What the bit patterns say of one pair.
struct Truth {
  Truth(const Format& format, const Args& pair)
      : x(pair[0]),
        y(pair[1]),
        x_class(class_of_bits(format, x)),
        y_class(class_of_bits(format, y)),
        negative(format.is_negative(x)),
        unordered(x_class == nan_class || y_class == nan_class),
        less(!unordered && ulpscope::is_less(format, x, y)),
        greater(!unordered && ulpscope::is_less(format, y, x)),
        equal(!unordered && !less && !greater) {}

  // A pair goes by its more unusual member.
  [[nodiscard]] Class class_of_pair() const {
    for (const Class each : {nan_class, subnormal_class, infinite_class, zero_class}) {
      if (x_class == each || y_class == each) return each;
    }
    return normal_class;
  }

  Bits x, y;
  Class x_class, y_class;
  bool negative, unordered, less, greater, equal;
};

using Answers = std::array<Bits, questions>;

struct Rule {
  std::string name;
  std::vector<Question> needs;
  bool (*holds)(const Answers& a, const Truth& t);

  [[nodiscard]] bool reads_y() const {
    return std::ranges::any_of(needs, [](Question q) { return q >= eq && q != ne_itself && q < eq_zero; });
  }
};

const std::vector<Rule>& rules() {
  using A = const Answers&;
  using T = const Truth&;
  const auto by_bits = [](const std::string& name) { return name + " agrees with the bit pattern"; };
  // clang-format off
  static const std::vector<Rule> all = {
    {by_bits("isnan"), {is_nan}, [](A a, T t) { return a[is_nan] == (t.x_class == nan_class); }},
    {by_bits("isinf"), {is_inf}, [](A a, T t) { return a[is_inf] == (t.x_class == infinite_class); }},
    {by_bits("isfinite"), {is_finite}, [](A a, T t) { return a[is_finite] == (t.x_class >= zero_class); }},
    {by_bits("isnormal"), {is_normal}, [](A a, T t) { return a[is_normal] == (t.x_class == normal_class); }},
    {by_bits("signbit"), {sign_bit}, [](A a, T t) { return a[sign_bit] == t.negative; }},
    {by_bits("fpclassify"), {classify}, [](A a, T t) { return a[classify] == t.x_class; }},
    {by_bits("x == 0"), {eq_zero}, [](A a, T t) { return a[eq_zero] == (t.x_class == zero_class); }},
    {by_bits("x == y"), {eq}, [](A a, T t) { return a[eq] == t.equal; }},
    {by_bits("x != y"), {ne}, [](A a, T t) { return a[ne] != t.equal; }},
    {by_bits("x < y"), {lt}, [](A a, T t) { return a[lt] == t.less; }},
    {by_bits("x <= y"), {le}, [](A a, T t) { return a[le] == (t.less || t.equal); }},
    {by_bits("x > y"), {gt}, [](A a, T t) { return a[gt] == t.greater; }},
    {by_bits("x >= y"), {ge}, [](A a, T t) { return a[ge] == (t.greater || t.equal); }},
    {by_bits("isunordered"), {is_unordered}, [](A a, T t) { return a[is_unordered] == t.unordered; }},
    {"exactly one class", {is_nan, is_inf, is_normal, eq_zero, classify},
     [](A a, T) { return a[is_nan] + a[is_inf] + a[is_normal] + a[eq_zero] + (a[classify] == subnormal_class) == 1; }},
    {"isnan(x) is x != x", {is_nan, ne_itself}, [](A a, T) { return a[is_nan] == a[ne_itself]; }},
    {"isfinite is neither isnan nor isinf", {is_finite, is_nan, is_inf}, [](A a, T) { return a[is_finite] != (a[is_nan] | a[is_inf]); }},
    {"isnan agrees with fpclassify", {is_nan, classify}, [](A a, T) { return a[is_nan] == (a[classify] == nan_class); }},
    {"isinf agrees with fpclassify", {is_inf, classify}, [](A a, T) { return a[is_inf] == (a[classify] == infinite_class); }},
    {"isnormal agrees with fpclassify", {is_normal, classify}, [](A a, T) { return a[is_normal] == (a[classify] == normal_class); }},
    {"signbit agrees with x < 0 and x > 0", {sign_bit, lt_zero, gt_zero}, [](A a, T) { return a[a[sign_bit] != 0 ? gt_zero : lt_zero] == 0; }},
    {"trichotomy: one of <, ==, > and isnan", {lt, eq, gt, is_nan, y_is_nan},
     [](A a, T) { return a[lt] + a[eq] + a[gt] + (a[is_nan] | a[y_is_nan]) == 1; }},
    {"!= is not ==", {ne, eq}, [](A a, T) { return a[ne] != a[eq]; }},
    {"<= is < or ==", {le, lt, eq}, [](A a, T) { return a[le] == (a[lt] | a[eq]); }},
    {">= is > or ==", {ge, gt, eq}, [](A a, T) { return a[ge] == (a[gt] | a[eq]); }},
    {"x > y is y < x", {gt, y_lt_x}, [](A a, T) { return a[gt] == a[y_lt_x]; }},
    {"isless is <", {is_less, lt}, [](A a, T) { return a[is_less] == a[lt]; }},
    {"islessequal is <=", {is_less_equal, le}, [](A a, T) { return a[is_less_equal] == a[le]; }},
    {"isgreater is >", {is_greater, gt}, [](A a, T) { return a[is_greater] == a[gt]; }},
    {"isgreaterequal is >=", {is_greater_equal, ge}, [](A a, T) { return a[is_greater_equal] == a[ge]; }},
    {"islessgreater is < or >", {is_less_greater, lt, gt}, [](A a, T) { return a[is_less_greater] == (a[lt] | a[gt]); }},
    {"isunordered is either isnan", {is_unordered, is_nan, y_is_nan}, [](A a, T) { return a[is_unordered] == (a[is_nan] | a[y_is_nan]); }},
    {"fmax agrees with <", {maximum, lt, y_lt_x}, [](A a, T t) { return (a[lt] == 0 || a[maximum] == t.y) && (a[y_lt_x] == 0 || a[maximum] == t.x); }},
    {"fmin agrees with <", {minimum, lt, y_lt_x}, [](A a, T t) { return (a[lt] == 0 || a[minimum] == t.x) && (a[y_lt_x] == 0 || a[minimum] == t.y); }},
  };
  // clang-format on
  return all;
}

// Null if the backend or library lacks it.
const Job* part_for(const Job& job, Question question, Backend& backend) {
  const Job& part = job.parts.at(code_of(question));
  try {
    if (part.planned.status != Status::measured) return nullptr;
    (void)backend.environment(part);
  } catch (const Unsupported&) {
    return nullptr;
  }
  return &part;
}

std::vector<Outputs> ask(const Job& part, Question question, std::vector<Args> pairs, u64 index, Backend& backend) {
  for (Args& pair : pairs) pair = arguments_of(question, pair);
  const LaneSet lanes = backend.open(part, {nullptr, pairs.size(), true});
  std::vector<Outputs> answers;
  for (std::span<const Args> rest = pairs; !rest.empty(); rest = std::span(pairs).subspan(answers.size())) {
    const auto some =
        evaluate_list(*lanes[0], part.overload.signature,
                      rest.first(std::min<size_t>(rest.size(), lanes[0]->capacity())), index + answers.size());
    answers.insert(answers.end(), some.begin(), some.end());
  }
  return answers;
}

// Counts the violations of the rules whose questions can all be asked.
class Checker {
 public:
  Checker(const Job& job, Backend& backend) : job_(job), backend_(backend) {
    for (int q = 0; q < questions; ++q) parts_.at(q) = part_for(job, Question(q), backend);
    for (const Rule& rule : rules()) {
      if (std::ranges::all_of(rule.needs, [&](Question q) { return parts_.at(q) != nullptr; }))
        counts_.push_back({&rule, rule.reads_y()});
    }
    if (counts_.empty()) throw Unsupported("there are too few predicates here to check any rule");
  }

  void check(const std::vector<Args>& pairs, u64 first_index) {
    const Signature& signature = job_.overload.signature;
    std::array<std::vector<Outputs>, questions> columns;
    for (int q = 0; q < questions; ++q) {
      if (parts_.at(q) != nullptr) columns.at(q) = ask(*parts_.at(q), Question(q), pairs, first_index, backend_);
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      // A packed type answers once for each lane.
      std::array<Answers, 2> lanes{};
      for (int q = 0; q < questions; ++q) {
        for (const int lane : {0, 1})
          lanes.at(lane)[q] = columns[q].empty() ? 0 : columns[q][i][signature.packed ? lane : 0];
      }
      const Truth truth(signature.args[0], pairs[i]);
      for (Count& count : counts_) {
        auto& violations = count.by_class[count.reads_y ? truth.class_of_pair() : truth.x_class];
        const bool holds = count.rule->holds(lanes[0], truth) && count.rule->holds(lanes[1], truth);
        violations = violations.value_or(0) + (holds ? 0 : 1);
        if (!holds && count.examples.size() < examples_kept)
          count.examples.push_back(example(pairs[i], first_index + i));
      }
    }
  }

  [[nodiscard]] std::vector<Consistency> outcome() const {
    constexpr std::array class_names = {"nan", "infinite", "zero", "subnormal", "normal"};
    std::vector<Consistency> all;
    for (const Count& count : counts_) {
      Consistency& rule = all.emplace_back(Consistency{count.rule->name, 0, count.examples});
      for (size_t i = 0; i < class_names.size(); ++i) {
        if (const auto& violations = count.by_class.at(i))
          rule.violations += rule.by_class[class_names.at(i)] = *violations;
      }
    }
    return all;
  }

 private:
  struct Count {
    const Rule* rule;
    bool reads_y;
    std::array<std::optional<u64>, normal_class + 1> by_class{};  // none for a class that was not tried
    std::vector<Case> examples;
  };

  // Its value is whether the rule holds.
  [[nodiscard]] Case example(const Args& pair, u64 index) const {
    const Score score{.kind = Kind::wrong_value, .steps = unbounded_steps, .ulp = HUGE_VAL};
    Signature signature = job_.overload.signature;
    signature.outputs = 1;
    return to_case(signature, pair, {0}, {score, {1}}, index, job_.subject.positions);
  }

  const Job& job_;
  Backend& backend_;
  std::array<const Job*, questions> parts_{};
  std::vector<Count> counts_;
};

}  // namespace

// In the order of the questions.
const std::vector<Predicate>& suite_predicates() {
  // clang-format off
  static const std::vector<Predicate> all = {
    {"isnan"}, {"isinf"}, {"isfinite"}, {"isnormal"}, {"signbit"}, {"fpclassify"}, {"eq"}, {"ne"}, {"lt"}, {"le"}, {"gt"},
    {"ge"}, {"isless"}, {"islessequal"}, {"isgreater"}, {"isgreaterequal"}, {"islessgreater"}, {"isunordered"}, {"fmax"},
    {"fmin"}, {"ne", true}};
  // clang-format on
  return all;
}

std::map<std::string, std::string> environment_of(const Job& job, Backend& backend) {
  if (job.parts.empty()) return backend.environment(job);
  for (int q = 0; q < y_is_nan; ++q) {
    if (const Job* part = part_for(job, Question(q), backend)) return backend.environment(*part);
  }
  throw Unsupported("none of the predicates compiles");
}

Progress check_consistency(const Job& job, const Inputs& inputs, Backend& backend, const Shard& shard) {
  Result result = job.planned;
  result.environment.merge(environment_of(job, backend));
  Checker checker(job, backend);
  const u64 begin = shard_start(inputs, shard.index, shard.count);
  const u64 end = shard_start(inputs, shard.index + 1, shard.count);
  const Clock::time_point start = Clock::now();
  watch().started = start.time_since_epoch().count();
  watch().total = end - begin;
  while (begin + result.inputs < end && !watch().stop) {
    watch().done = result.inputs;
    const u64 next = begin + result.inputs;
    std::vector<Args> pairs(std::min(chunk_inputs, end - next));
    for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = inputs.at(next + i);
    checker.check(pairs, next);
    result.inputs += pairs.size();
  }
  result.consistency = checker.outcome();
  result.seconds = seconds_since(start);
  result.partial = begin + result.inputs < end;
  return {result, result.partial ? begin : Progress::finished};
}

}  // namespace ulpscope
