#pragma once

#include <vector>

#include "reports/model.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {

// Adds the figures of other inputs of the same measurement. Either may have had no inputs. An error in either stays.
void absorb(Result& into, const Result& part);
void absorb(Difference& into, const Difference& part);

// Adds another shard of the same run, which may be partial. Throws UsageError if it does not match.
void absorb_shard(Report& into, const Report& shard);

// A baseline's retried inputs are in no count, so a kind that only they show counts as one input. That waits until a
// result is whole, since another part may hold the same fault.
void count_retried_faults(Result& whole);

// Once every shard is absorbed.
void make_whole(Report& merged);

// The report of one plain run. Throws UsageError for missing, doubled, partial or mismatched shards.
Report merge_shards(std::vector<Report> shards);

// One report for a gate to judge: shards are merged, other reports put end to end. A result whose name an earlier
// report has taken gets its report's number after its backend, as in "cuda #2".
Report join_reports(std::vector<Report> reports);
ResultKey key_before_joining(const Result& result);

// Puts the earlier report's whole results that the newer one lacks before its own, and returns how many.
size_t keep_other_results(Report& newer, const Report& earlier);

}  // namespace ulpscope
