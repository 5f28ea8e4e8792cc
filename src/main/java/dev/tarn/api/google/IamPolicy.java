package dev.tarn.api.google;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.access.Members;
import dev.tarn.access.PredefinedRole;
import dev.tarn.access.iam.Policy;
import dev.tarn.http.Json;
import dev.tarn.http.OutputOnly;
import dev.tarn.storage.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * A policy in the shape of Google's API.
 *
 * @param etag empty to overwrite whatever policy is there
 */
public record IamPolicy(
    @OutputOnly int version,
    String etag,
    List<Binding> bindings,
    @Nullable List<JsonNode> auditConfigs) {
  /** The members who hold one role. */
  public record Binding(String role, List<String> members, @Nullable JsonNode condition) {}

  /** The request to replace a policy. */
  public record Update(@Nullable IamPolicy policy, String updateMask) {
    Policy toPolicy() {
      if (policy == null) {
        throw new BadRequestException(
            "Cannot set a policy: the body has none. Send {\"policy\": {\"bindings\": [...]}}.");
      }
      if ((policy.auditConfigs != null && !policy.auditConfigs.isEmpty())
          || !Json.fold(updateMask).matches("(?s)|.*bindings.*")) {
        throw new BadRequestException(
            "Cannot set anything but a policy's bindings: Tarn always audits. Leave the rest out.");
      }
      return policy.toPolicy();
    }
  }

  public IamPolicy(String etag, Stream<Binding> bindings) {
    this(1, etag, bindings.toList(), null);
  }

  public static IamPolicy of(Policy policy) {
    return new IamPolicy(
        policy.etag(),
        policy.bindings().entrySet().stream()
            .map(role -> new Binding(role.getKey(), List.copyOf(role.getValue()), null)));
  }

  public IamPolicy with(String role, String member) {
    return new IamPolicy(
        etag,
        Stream.concat(bindings.stream(), Stream.of(new Binding(role, List.of(member), null))));
  }

  public IamPolicy without(String role, String member) {
    List<Binding> rest = new ArrayList<>();
    for (Binding binding : bindings) {
      List<String> members = new ArrayList<>(binding.members());
      members.removeIf(other -> binding.role().equals(role) && other.equals(member));
      rest.add(new Binding(binding.role(), members, null));
    }
    return new IamPolicy(etag, rest.stream().filter(binding -> !binding.members().isEmpty()));
  }

  /** With roles and members in the one spelling that is stored. */
  public Policy toPolicy() {
    Map<String, Set<String>> members = new TreeMap<>();
    for (Binding binding : bindings) {
      String typed = binding.role().strip();
      if (binding.condition() != null || !Text.isPrintable(typed)) {
        throw new BadRequestException(
            "Cannot grant %s: Tarn takes no conditions, and no control characters. Grant it on a narrower resource.",
            Text.quote(typed));
      }
      String role = PredefinedRole.named(typed).map(PredefinedRole::toString).orElse(typed);
      members
          .computeIfAbsent(role, unused -> new TreeSet<>())
          .addAll(binding.members().stream().map(Members::parse).toList());
    }
    return new Policy(etag.strip(), members);
  }
}
