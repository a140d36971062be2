<?xml version="1.0"?>
<ruleset name="lmsrec">
    <file>.</file>
    <exclude-pattern>vendor/</exclude-pattern>
    <arg name="extensions" value="php"/>
    <rule ref="PSR12"/>
    <!-- Scripts declare a few functions and then run. -->
    <rule ref="PSR1.Files.SideEffects">
        <exclude-pattern>bench.php</exclude-pattern>
    </rule>
</ruleset>
