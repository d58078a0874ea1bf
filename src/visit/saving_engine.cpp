#include "visit/saving_engine.hpp"

namespace steplog::detail {

template <class Archive>
void run_visit(Archive& ar, void* object, void (*visit)(void* object, Visitor& visitor)) {
  SavingEngine<Archive>::run(ar, true, object, visit);
}

template <class Archive>
void run_visit_of_value(Archive& ar, void* object, void (*visit)(void* object, Visitor& visitor)) {
  SavingEngine<Archive>::run(ar, false, object, visit);
}

#define STEPLOG_INSTANTIATE(Archive)                                   \
  template void run_visit(Archive&, void*, void (*)(void*, Visitor&)); \
  template void run_visit_of_value(Archive&, void*, void (*)(void*, Visitor&));
STEPLOG_INSTANTIATE(Hasher)
STEPLOG_INSTANTIATE(FieldHasher)
STEPLOG_INSTANTIATE(Locator)
STEPLOG_INSTANTIATE(Encoder)
#undef STEPLOG_INSTANTIATE

}  // namespace steplog::detail
