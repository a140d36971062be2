package org.lmsrec;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** One learner's list. */
public final class Recommendations {
    private final String learner;
    private final List<Item> items;
    private final long modelVersion;
    private final Device device;
    private final Basis basis;

    Recommendations(Struct list) {
        learner = list.getString(Abi.LIST_LEARNER);
        items = Struct.readArray(
                list.getLong(Abi.LIST_ITEMS),
                list.getLong(Abi.LIST_ITEM_COUNT),
                list.getLong(Abi.LIST_ITEM_STRIDE),
                Item::new);
        modelVersion = list.getLong(Abi.LIST_MODEL_VERSION);
        device = Device.of(list.getLong(Abi.LIST_DEVICE), null);
        basis = Basis.of(list.getLong(Abi.LIST_BASIS), null);
    }

    /** "" for a guest. */
    public String learner() {
        return learner;
    }

    /** Best first. */
    public List<Item> items() {
        return items;
    }

    /** Empty unless one of the home's models made the list. */
    public OptionalLong modelVersion() {
        return modelVersion == 0 ? OptionalLong.empty() : OptionalLong.of(modelVersion);
    }

    /** What computed it. Empty for a device that is newer than this binding. */
    public Optional<Device> device() {
        return Optional.ofNullable(device);
    }

    /** Whether a trained model made it. Empty for a basis that is newer than this binding. */
    public Optional<Basis> basis() {
        return Optional.ofNullable(basis);
    }

    @Override
    public String toString() {
        return learner + ": " + items;
    }
}
