package dev.tarn.http;

/**
 * A wire record that holds a secret. Errors quote nothing of it: a secret may be sent as a name.
 */
public interface Confidential {}
