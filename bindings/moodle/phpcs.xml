<?xml version="1.0"?>
<ruleset name="lmsrec for Moodle">
    <description>The part of Moodle's coding style that PHP_CodeSniffer has rules for by itself.</description>
    <file>.</file>
    <arg name="extensions" value="php"/>
    <rule ref="PSR12">
        <!-- Moodle differs in its file headers, names and braces, and writes "else if". -->
        <exclude name="PSR1.Classes.ClassDeclaration.MissingNamespace"/>
        <exclude name="PSR1.Files.SideEffects"/>
        <exclude name="PSR1.Methods.CamelCapsMethodName"/>
        <exclude name="PSR12.Files.FileHeader"/>
        <exclude name="PSR2.Classes.ClassDeclaration.OpenBraceNewLine"/>
        <exclude name="PSR2.ControlStructures.ElseIfDeclaration"/>
        <exclude name="Squiz.Classes.ValidClassName"/>
        <exclude name="Squiz.Functions.MultiLineFunctionDeclaration.BraceOnSameLine"/>
    </rule>
    <rule ref="Generic.Classes.OpeningBraceSameLine"/>
    <rule ref="Generic.Functions.OpeningFunctionBraceKernighanRitchie"/>
    <rule ref="Generic.Arrays.DisallowLongArraySyntax"/>
    <rule ref="Generic.Files.LineLength">
        <exclude-pattern>lang/</exclude-pattern>
        <properties>
            <property name="lineLimit" value="132"/>
        </properties>
    </rule>
</ruleset>
