package dev.tarn.lineage;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a walk through the graph has just reached or, if it follows a column, their
 * columns. Each is visited once.
 */
final class Frontier {
  /** A column's name is compared in lower case, because engines report it in different cases. */
  private record Stop(UUID table, String column) {
    Stop {
      column = column.toLowerCase(Locale.ROOT);
    }
  }

  private final boolean upstream;
  private final boolean followsColumn;
  private final Set<Stop> visited = new HashSet<>();
  private Set<Stop> current;

  Frontier(UUID table, Graph.Direction direction, @Nullable String column) {
    upstream = direction == Graph.Direction.UPSTREAM;
    followsColumn = column != null;
    current = Set.of(new Stop(table, Objects.requireNonNullElse(column, "")));
    visited.addAll(current);
  }

  Set<UUID> tables() {
    return current.stream().map(Stop::table).collect(Collectors.toSet());
  }

  /**
   * Takes one step along the links, and returns those that it followed, narrowed to the followed
   * columns. The walk stops at a source outside Tarn.
   */
  List<Link> advance(List<Link> links) {
    List<Link> followed =
        followsColumn
            ? links.stream().map(this::narrowed).filter(link -> !link.columns().isEmpty()).toList()
            : links;
    current = new HashSet<>();
    for (Link link : followed) {
      UUID far = upstream ? link.source() : link.target();
      List<String> columns =
          followsColumn
              ? link.columns().stream()
                  .map(column -> upstream ? column.from() : column.to())
                  .toList()
              : List.of("");
      if (link.external() == null) {
        columns.stream()
            .map(column -> new Stop(far, column))
            .filter(visited::add)
            .forEach(current::add);
      }
    }
    return followed;
  }

  private Link narrowed(Link link) {
    return new Link(
        link.source(),
        link.external(),
        link.run(),
        link.target(),
        link.columns().stream()
            .filter(
                column ->
                    current.contains(
                        upstream
                            ? new Stop(link.target(), column.to())
                            : new Stop(link.source(), column.from())))
            .toList());
  }
}
