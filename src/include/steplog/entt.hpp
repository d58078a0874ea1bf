#pragma once

// Makes an EnTT registry part of a state. The game provides EnTT, and 3.16 is the one tested. docs/state.md
// has an example.

#include <entt/entity/registry.hpp>

#include "steplog/visitor.hpp"

namespace steplog {
namespace detail {

/// The name of a component's type, without its namespaces.
template <class Component>
inline constexpr auto component_name = [] {
  constexpr std::string_view whole = entt::type_name<Component>::value();
  constexpr std::string_view name = whole.substr(whole.substr(0, whole.find('<')).find_last_of(": ") + 1);
  std::array<char, name.size() + 1> letters{};
  for (std::size_t i = 0; i < name.size(); ++i) letters[i] = name[i];
  return letters;
}();

/// Stands for an entity, or for a component with no members.
struct NoMembers {};
inline NoMembers no_members;

/// One pool of a registry, as a KeyedSource.
template <class Registry, class Component>
class EnttPool {
 public:
  using Entity = typename Registry::entity_type;
  using Id = typename entt::entt_traits<Entity>::entity_type;
  using IdView = Id;
  static constexpr bool is_tag = entt::component_traits<Component>::page_size == 0;
  using Element = std::conditional_t<is_tag, NoMembers, Component>;
  static constexpr bool can_rebuild = std::is_default_constructible_v<Component>;

  explicit EnttPool(Registry& registry)
      : registry_(&registry), pool_(std::as_const(registry).template storage<Component>()) {
    if (pool_ == nullptr) return;
    entities_ = {pool_->data(), pool_->size()};
    if constexpr (has_holes) {
      std::copy_if(entities_.begin(), entities_.end(), std::back_inserter(without_holes_),
                   [](Entity entity) { return entity != entt::tombstone; });
      entities_ = without_holes_;
    }
  }
  EnttPool(const EnttPool&) = delete;
  EnttPool& operator=(const EnttPool&) = delete;

  [[nodiscard]] std::size_t size() const { return entities_.size(); }
  template <class Use>
  void for_each(const Use& use) const {
    if constexpr (is_tag || has_holes) {
      for (const Entity entity : entities_) use(entt::to_entity(entity), element_of(entity));
    } else if (pool_ != nullptr) {
      auto component = pool_->rbegin();
      for (const Entity entity : entities_) use(entt::to_entity(entity), *component++);
    }
  }
  [[nodiscard]] Id id_at(std::size_t order, const Element& /*element*/) const {
    return entt::to_integral(entities_[order]);
  }

  const char* rebuild(std::span<const Id> ids, std::vector<Element*>& elements) const {
    auto& pool = registry_->template storage<Component>();
    pool.clear();
    loaded_.assign(ids.begin(), ids.end());
    for (const Id id : ids) {
      if (!registry_->valid(Entity{id}) || pool.contains(Entity{id}))
        return "a component belongs to no entity, or comes twice";
      pool.emplace(Entity{id});
    }
    for (const Id id : ids) {
      if constexpr (is_tag) {
        elements.push_back(&no_members);
      } else {
        elements.push_back(std::addressof(pool.get(Entity{id})));
      }
    }
    return nullptr;
  }

  /// A group moves the components that it owns as other pools are filled, so this comes after all of them.
  void restore_order() const {
    auto& pool = registry_->template storage<Component>();
    for (std::size_t i = 0; !has_holes && i < loaded_.size() && pool.size() == loaded_.size(); ++i) {
      if (pool.data()[i] != Entity{loaded_[i]} && pool.contains(Entity{loaded_[i]}))
        pool.swap_elements(pool.data()[i], Entity{loaded_[i]});
    }
  }

 private:
  static constexpr bool has_holes = entt::component_traits<Component>::in_place_delete;

  [[nodiscard]] const Element& element_of([[maybe_unused]] Entity entity) const {
    if constexpr (is_tag) {
      return no_members;
    } else {
      return pool_->get(entity);
    }
  }

  Registry* registry_;
  const typename Registry::template storage_for_type<Component>* pool_;
  std::span<const Entity> entities_;
  std::vector<Entity> without_holes_;
  mutable std::vector<Id> loaded_;
};

/// The entities that are alive, as a KeyedSource. Loading only collects them.
template <class Entity>
struct EnttEntities {
  using Id = typename entt::entt_traits<Entity>::entity_type;
  using IdView = Id;
  using Element = NoMembers;
  static constexpr bool can_rebuild = true;

  std::span<const Entity> alive;
  std::vector<Id>* loaded;

  [[nodiscard]] std::size_t size() const { return alive.size(); }
  template <class Use>
  void for_each(const Use& use) const {
    for (const Entity entity : alive) use(entt::to_entity(entity), no_members);
  }
  [[nodiscard]] Id id_at(std::size_t order, const Element& /*element*/) const {
    return entt::to_integral(alive[order]);
  }
  const char* rebuild(std::span<const Id> ids, std::vector<Element*>& elements) const {
    loaded->assign(ids.begin(), ids.end());
    elements.assign(ids.size(), &no_members);
    return nullptr;
  }
};

template <class Registry, class... Components>
class EnttRegistry {
 public:
  static constexpr bool steplog_spreads = false;

  explicit EnttRegistry(Registry& registry) : registry_(&registry) {}

  [[nodiscard]] const void* steplog_viewed() const { return registry_; }

  void visit(Visitor& visitor) const {
    visit_entities(visitor);
    visit_pools(visitor, EnttPool<Registry, Components>(*registry_)...);
  }

 private:
  using Entity = typename Registry::entity_type;
  using Id = typename entt::entt_traits<Entity>::entity_type;

  static void visit_pools(Visitor& visitor, const EnttPool<Registry, Components>&... pools) {
    (visitor.field(component_name<Components>.data(), pools), ...);
    if (visitor.loading()) (pools.restore_order(), ...);
  }

  // The ids that were released decide which ids the next entities get.
  void visit_entities(Visitor& visitor) const {
    const auto& storage = registry_->template storage<Entity>();
    const std::span<const Entity> all(storage.data(), storage.size());
    const std::span<const Entity> released = all.subspan(storage.free_list());
    std::vector<Id> loaded;
    visitor.field("entities", EnttEntities<Entity>{all.first(storage.free_list()), &loaded});
    const std::size_t alive = loaded.size();
    const std::size_t count =
        engine_of(visitor).begin_list("released_entities", ListKind::follows_ids, released.size());
    if (visitor.loading()) {
      loaded.resize(alive + count);
      visitor.elements(loaded.data() + alive, count);
    } else {
      visitor.elements(reinterpret_cast<const Id*>(released.data()), count);
    }
    visitor.end();
    if (visitor.loading() && !remake_entities(loaded, alive))
      visitor.fail("an entity comes twice, or its id is not valid");
  }

  [[nodiscard]] bool remake_entities(std::span<const Id> ids, std::size_t alive) const {
    registry_->clear();
    auto& storage = registry_->template storage<Entity>();
    storage.clear();
    Id end = 0;
    for (const Id id : ids) {
      const Entity entity{id};
      if (entity == entt::null || entity == entt::tombstone || make_entity(storage, entity) != entity)
        return false;
      end = (std::max)(end, static_cast<Id>(entt::to_entity(entity) + 1));
    }
    if constexpr (requires { storage.start_from(Entity{end}); }) storage.start_from(Entity{end});
    storage.free_list(alive);
    return true;
  }

  template <class Storage>
  static Entity make_entity(Storage& storage, Entity entity) {
    if constexpr (requires { storage.generate(entity); }) {
      return storage.generate(entity);
    } else {
      return storage.emplace(entity);
    }
  }

  Registry* registry_;
};

}  // namespace detail

/// Stands for the entities of `registry` and for these of their components:
/// `ar(steplog::entt_registry<Transform, Health>(registry))`. Reports name a component by its type and its
/// entity, as in `Health[#5].hp`. If the archive is given a name for it, that name comes first.
///
/// The order of each pool and the ids that were released are hashed too, so a loaded registry iterates and
/// makes entities as the saved one did. Loading destroys all entities first, with their components of other
/// types. The registry's signals are sent as usual, and a new component has its default value at that time.
///
/// The result refers to `registry`. It may also be a whole state.
template <class... Components, class Entity, class Allocator>
auto entt_registry(const entt::basic_registry<Entity, Allocator>& registry) {
  using Registry = entt::basic_registry<Entity, Allocator>;
  return detail::EnttRegistry<Registry, Components...>(const_cast<Registry&>(registry));
}

}  // namespace steplog
